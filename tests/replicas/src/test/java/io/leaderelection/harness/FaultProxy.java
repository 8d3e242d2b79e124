package io.leaderelection.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A TCP proxy on loopback between one replica and the API server.
 */
public final class FaultProxy implements AutoCloseable {

	private static final byte TLS_HANDSHAKE = 22;

	private final ServerSocket listener = Waits.get(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));

	private final Set<Link> links = ConcurrentHashMap.newKeySet();

	private volatile Mode mode = Mode.PASS;

	private final AtomicLong receivedBytes = new AtomicLong();

	private final boolean tunnel;

	private volatile Duration requestDelay = Duration.ZERO;

	public FaultProxy(int targetPort) {
		this(targetPort, false);
	}

	/** An HTTP proxy that leads to the one port, whatever it is asked for. */
	public static FaultProxy tunnel(int targetPort) {
		return new FaultProxy(targetPort, true);
	}

	private FaultProxy(int targetPort, boolean tunnel) {
		this.tunnel = tunnel;
		Waits.inBackground(() -> {
			while (!this.listener.isClosed()) {
				accept(targetPort);
			}
		});
	}

	private void accept(int targetPort) {
		Link link = new Link();
		try {
			link.client = this.listener.accept();
			this.links.add(link);
			if (this.mode == Mode.RESET) {
				link.close();
				return;
			}
			if (this.tunnel) {
				answerConnect(link.client);
			}
			link.server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort));
			Waits.inBackground(() -> link.pump(link.client, link.server, false));
			Waits.inBackground(() -> link.pump(link.server, link.client, true));
		}
		catch (IOException ex) {
			link.close();
		}
	}

	private static void answerConnect(Socket client) throws IOException {
		BufferedReader request = new BufferedReader(
				new InputStreamReader(client.getInputStream(), StandardCharsets.UTF_8));
		if (request.lines().anyMatch(String::isEmpty)) {
			client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.UTF_8));
		}
	}

	public int port() {
		return this.listener.getLocalPort();
	}

	/** How many bytes the server has sent since the last call, with those of TLS. */
	public long takeReceivedBytes() {
		return this.receivedBytes.getAndSet(0);
	}

	public void set(Mode mode) {
		this.mode = mode;
		if (mode == Mode.RESET) {
			this.links.forEach(Link::close);
		}
	}

	/** Makes each request take this much longer, but not a TLS handshake. */
	public void delayRequests(Duration delay) {
		this.requestDelay = delay;
	}

	/** Makes the open connections swallow everything for good, as after a NAT timeout. */
	public void silenceConnections() {
		this.links.forEach((link) -> link.dead = true);
	}

	@Override
	public void close() {
		Waits.run(this.listener::close);
		set(Mode.RESET);
	}

	/** Dropped bytes arrive late when the mode changes, as TCP's retransmissions do. */
	public enum Mode {

		PASS, DROP, DROP_REPLIES, SLOW, RESET

	}

	private final class Link {

		private final Socket server = new Socket();

		private Socket client = new Socket();

		private volatile boolean dead;

		private CompletableFuture<Void> delayed = CompletableFuture.completedFuture(null);

		void pump(Socket from, Socket to, boolean reply) throws InterruptedException {
			byte[] buffer = new byte[16_384];
			try {
				to.setTcpNoDelay(true);
				for (int read = from.getInputStream().read(buffer); read >= 0; read = from.getInputStream()
					.read(buffer)) {
					while (FaultProxy.this.mode == Mode.DROP || (reply && FaultProxy.this.mode == Mode.DROP_REPLIES)) {
						Thread.sleep(20);
					}
					if (FaultProxy.this.mode == Mode.SLOW) {
						Thread.sleep(ThreadLocalRandom.current().nextInt(1500));
					}
					if (!this.dead) {
						forward(Arrays.copyOf(buffer, read), to, reply);
					}
				}
				close();
			}
			catch (IOException ex) {
				close();
			}
		}

		private void forward(byte[] bytes, Socket to, boolean reply) throws IOException {
			FaultProxy.this.receivedBytes.addAndGet(reply ? bytes.length : 0);
			long delay = (bytes[0] == TLS_HANDSHAKE) ? 0 : FaultProxy.this.requestDelay.toNanos();
			if (reply || (delay == 0 && this.delayed.isDone())) {
				to.getOutputStream().write(bytes);
				return;
			}
			CompletableFuture<Boolean> due = new CompletableFuture<Boolean>().completeOnTimeout(true, delay,
					TimeUnit.NANOSECONDS);
			this.delayed = this.delayed.runAfterBoth(due, () -> Waits.run(() -> to.getOutputStream().write(bytes)));
		}

		void close() {
			FaultProxy.this.links.remove(this);
			Waits.run(this.client::close);
			Waits.run(this.server::close);
		}

	}

}
