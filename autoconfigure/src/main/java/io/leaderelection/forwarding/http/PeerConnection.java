package io.leaderelection.forwarding.http;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, which carries one request at a time and never repeats it. Only the
 * loop's thread may use it.
 */
public final class PeerConnection {

	private static final Logger logger = LoggerFactory.getLogger(PeerConnection.class);

	/** Left to itself, the kernel would keep megabytes for each slow client. */
	private static final int RECEIVE_BUFFER = 128 << 10;

	private final EventLoop loop;

	private final Pipe pipe;

	private final SelectionKey key;

	private Queue<ByteBuffer> unsent = new ArrayDeque<>();

	private @Nullable PendingAnswer exchange;

	private boolean connected;

	private boolean writeFailed;

	private boolean pumping;

	private PeerConnection(EventLoop loop, Pipe pipe) throws IOException {
		this.loop = loop;
		this.pipe = pipe;
		this.key = loop.register(pipe.channel, this::pump);
	}

	/**
	 * Begins to connect. Requests can be given to it at once.
	 * @param tls absent for plain HTTP
	 */
	public static PeerConnection open(EventLoop loop, URI address, InetSocketAddress socket, @Nullable SSLContext tls)
			throws IOException {
		if (socket.isUnresolved()) {
			throw new UnknownHostException(socket.getHostString());
		}
		SocketChannel channel = SocketChannel.open();
		try {
			channel.configureBlocking(false);
			channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
			channel.setOption(StandardSocketOptions.SO_RCVBUF, RECEIVE_BUFFER);
			channel.connect(socket);
			PeerConnection connection = new PeerConnection(loop,
					(tls != null) ? new TlsPipe(channel, tls, address) : new Pipe(channel));
			connection.connected = channel.isConnected();
			connection.key.interestOps(connection.connected ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT);
			return connection;
		}
		catch (IOException | RuntimeException ex) {
			channel.close();
			throw ex;
		}
	}

	/**
	 * Sends a request. The last exchange must have ended.
	 * @throws IllegalArgumentException if HTTP/1.1 cannot express it
	 */
	public PendingAnswer send(Message request) {
		this.unsent = request.encode();
		PendingAnswer next = new PendingAnswer(this.loop, this, request.method().equals("HEAD"));
		this.exchange = next;
		step(false);
		return next;
	}

	public boolean isOpen() {
		return this.pipe.channel.isOpen();
	}

	/** Whether a server has accepted it, and it may have carried bytes. */
	public boolean hasConnected() {
		return this.connected;
	}

	void pump() {
		step(true);
	}

	// The end of one exchange can set off the next, whose answer cannot be there yet.
	private void step(boolean reads) {
		try {
			if (!this.pipe.channel.finishConnect()) {
				return;
			}
			this.connected = true;
			if (reads && !this.pumping) {
				read();
			}
			if (isOpen()) {
				int writing = write() ? SelectionKey.OP_WRITE : 0;
				this.key.interestOps(writing | (wantsInput() ? SelectionKey.OP_READ : 0));
			}
		}
		catch (IOException ex) {
			close(ex);
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			close(new IOException(ex));
		}
	}

	// An idle connection is read too, so that its closing is noticed.
	private boolean wantsInput() {
		return this.exchange == null || this.exchange.wantsInput();
	}

	private boolean write() throws SSLException {
		try {
			return !this.writeFailed && this.pipe.write(this.unsent);
		}
		catch (SSLException ex) {
			throw ex;
		}
		catch (IOException ex) {
			// A server may answer before it has the whole body. Reading will tell.
			this.writeFailed = true;
			return false;
		}
	}

	private void read() throws IOException {
		this.pumping = true;
		try {
			boolean more = true;
			while (more && isOpen() && wantsInput()) {
				more = readOnce();
			}
		}
		finally {
			this.pumping = false;
		}
	}

	private boolean readOnce() throws IOException {
		ByteBuffer input = this.loop.input();
		int count = this.pipe.read(input);
		PendingAnswer current = this.exchange;
		if (count == 0) {
			return false;
		}
		if (current == null) {
			throw new ClosedChannelException();
		}
		AnswerParser parser = current.parser();
		if (count < 0) {
			parser.end();
		}
		else {
			parser.read(input.flip());
		}
		if (parser.isComplete()) {
			this.exchange = null;
			if (!parser.keepsAlive() || this.writeFailed || !this.unsent.isEmpty()) {
				close();
			}
		}
		current.advance();
		return !parser.isComplete();
	}

	public void close() {
		if (isOpen()) {
			close(new IOException("The rest of the answer was given up"));
		}
	}

	/** Fails the exchange that is under way, if there is one. */
	public void close(IOException reason) {
		try {
			this.pipe.channel.close();
		}
		catch (IOException ex) {
			logger.debug("A connection to another replica did not close cleanly", ex);
		}
		this.unsent.clear();
		PendingAnswer current = this.exchange;
		this.exchange = null;
		if (current != null) {
			current.fail(reason);
		}
	}

}
