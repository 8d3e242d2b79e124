package io.leaderelection.brokers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stands between clients and a broker on loopback, so that the broker can go away without
 * the time of a restart.
 */
final class Relay {

	private final ServerSocket server;

	private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

	private int target;

	private boolean away;

	Relay() {
		try {
			this.server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	int port() {
		return this.server.getLocalPort();
	}

	void forwardTo(int port) {
		this.target = port;
		inBackground(() -> {
			while (true) {
				connect(this.server.accept());
			}
		});
	}

	private synchronized void connect(Socket client) throws IOException {
		if (this.away) {
			client.close();
			return;
		}
		Socket broker = new Socket(InetAddress.getLoopbackAddress(), this.target);
		copy(client, broker);
		copy(broker, client);
	}

	/** Either socket may be closed by now, which must not end the accepting thread. */
	private void copy(Socket from, Socket to) {
		this.sockets.add(from);
		inBackground(() -> {
			try (from; to) {
				to.setTcpNoDelay(true);
				from.getInputStream().transferTo(to.getOutputStream());
			}
			finally {
				this.sockets.remove(from);
			}
		});
	}

	synchronized void goAway() throws IOException {
		this.away = true;
		for (Socket socket : this.sockets) {
			socket.close();
		}
	}

	synchronized void comeBack() {
		this.away = false;
	}

	private static void inBackground(Transfer transfer) {
		Thread thread = new Thread(() -> {
			try {
				transfer.run();
			}
			catch (IOException ex) {
				// A closed socket is how each of these ends.
			}
		}, "relay");
		thread.setDaemon(true);
		thread.start();
	}

	private interface Transfer {

		void run() throws IOException;

	}

}
