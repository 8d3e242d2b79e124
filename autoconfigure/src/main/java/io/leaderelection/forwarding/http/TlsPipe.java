package io.leaderelection.forwarding.http;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLParameters;

/**
 * A pipe with TLS. Reading and writing both take the handshake as far as they can.
 */
final class TlsPipe extends Pipe {

	private final SSLEngine engine;

	private final ByteBuffer received;

	private final ByteBuffer unsent;

	TlsPipe(SocketChannel channel, SSLContext context, URI address) throws IOException {
		super(channel);
		this.engine = context.createSSLEngine(address.getHost().replaceAll("[\\[\\]]", ""), address.getPort());
		this.engine.setUseClientMode(true);
		SSLParameters parameters = this.engine.getSSLParameters();
		parameters.setEndpointIdentificationAlgorithm("HTTPS");
		this.engine.setSSLParameters(parameters);
		this.received = ByteBuffer.allocate(this.engine.getSession().getPacketBufferSize());
		this.unsent = ByteBuffer.allocate(this.received.capacity()).flip();
		this.engine.beginHandshake();
	}

	@Override
	int read(ByteBuffer target) throws IOException {
		while (handshake() != HandshakeStatus.NEED_WRAP || !write(new ArrayDeque<>())) {
			SSLEngineResult result = this.engine.unwrap(this.received.flip(), target);
			this.received.compact();
			if (result.bytesProduced() > 0) {
				return result.bytesProduced();
			}
			if (result.getStatus() == Status.CLOSED || result.getStatus() == Status.BUFFER_OVERFLOW) {
				return -1;
			}
			if (result.getStatus() == Status.BUFFER_UNDERFLOW) {
				int count = this.channel.read(this.received);
				if (count <= 0) {
					return count;
				}
			}
		}
		return 0;
	}

	@Override
	boolean write(Queue<ByteBuffer> source) throws IOException {
		while (flush()) {
			HandshakeStatus status = handshake();
			ByteBuffer next = source.peek();
			if (status == HandshakeStatus.NEED_UNWRAP || (status != HandshakeStatus.NEED_WRAP && next == null)) {
				return false;
			}
			SSLEngineResult result = this.engine.wrap((next != null) ? next : ByteBuffer.allocate(0),
					this.unsent.clear());
			this.unsent.flip();
			if (result.getStatus() != Status.OK) {
				throw new ClosedChannelException();
			}
			if (next != null && !next.hasRemaining()) {
				source.remove();
			}
		}
		return true;
	}

	private boolean flush() throws IOException {
		if (this.unsent.hasRemaining()) {
			this.channel.write(this.unsent);
		}
		return !this.unsent.hasRemaining();
	}

	private HandshakeStatus handshake() {
		for (Runnable task = this.engine.getDelegatedTask(); task != null; task = this.engine.getDelegatedTask()) {
			task.run();
		}
		return this.engine.getHandshakeStatus();
	}

}
