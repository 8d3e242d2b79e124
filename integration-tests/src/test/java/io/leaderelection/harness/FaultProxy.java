package io.leaderelection.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A TCP proxy on loopback between one replica and the API server.
 */
public final class FaultProxy implements AutoCloseable {

	private final ServerSocket listener = Waits.get(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));

	private final Set<Link> links = ConcurrentHashMap.newKeySet();

	private volatile Mode mode = Mode.PASS;

	public FaultProxy(int targetPort) {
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
			link.server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort));
			Waits.inBackground(() -> link.pump(link.client, link.server, false));
			Waits.inBackground(() -> link.pump(link.server, link.client, true));
		}
		catch (IOException ex) {
			link.close();
		}
	}

	public int port() {
		return this.listener.getLocalPort();
	}

	public void set(Mode mode) {
		this.mode = mode;
		if (mode == Mode.RESET) {
			this.links.forEach(Link::close);
		}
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
						to.getOutputStream().write(buffer, 0, read);
					}
				}
				close();
			}
			catch (IOException ex) {
				close();
			}
		}

		void close() {
			FaultProxy.this.links.remove(this);
			Waits.run(this.client::close);
			Waits.run(this.server::close);
		}

	}

}
