package io.leaderelection.forwarding.http;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;

/**
 * Moves bytes over a socket, as far as it can without waiting.
 */
class Pipe {

	final SocketChannel channel;

	Pipe(SocketChannel channel) {
		this.channel = channel;
	}

	/** Returns how many bytes there were, or -1 at the end. */
	int read(ByteBuffer target) throws IOException {
		return this.channel.read(target);
	}

	/**
	 * Takes what it has written off the queue.
	 * @return whether the socket is full
	 */
	boolean write(Queue<ByteBuffer> source) throws IOException {
		for (ByteBuffer next = source.peek(); next != null; next = source.peek()) {
			this.channel.write(next);
			if (next.hasRemaining()) {
				return true;
			}
			source.remove();
		}
		return false;
	}

}
