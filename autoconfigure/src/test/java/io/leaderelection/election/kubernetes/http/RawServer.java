package io.leaderelection.election.kubernetes.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/**
 * A loopback server that follows a script on each socket, and knows which of them its
 * client has closed.
 */
final class RawServer implements AutoCloseable {

	private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final List<Socket> sockets = new CopyOnWriteArrayList<>();

	RawServer(Script script) throws IOException {
		this.threads.submit(() -> {
			while (true) {
				Socket socket = this.listener.accept();
				this.sockets.add(socket);
				this.threads.submit(() -> {
					try (socket) {
						script.run(socket);
						return socket.getInputStream().transferTo(OutputStream.nullOutputStream());
					}
				});
			}
		});
	}

	/** An HTTP proxy whose tunnels all lead to one loopback port. */
	static RawServer tunnelTo(int port, List<String> requests) throws IOException {
		return new RawServer((client) -> {
			requests.add(readHead(client));
			try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
				write(client, "HTTP/1.1 200 OK\r\n\r\n");
				new Thread(new FutureTask<>(() -> server.getInputStream().transferTo(client.getOutputStream())))
					.start();
				client.getInputStream().transferTo(server.getOutputStream());
			}
		});
	}

	static String readHead(Socket socket) throws IOException {
		InputStream input = socket.getInputStream();
		StringBuilder head = new StringBuilder();
		while (head.indexOf("\r\n\r\n") < 0) {
			int next = input.read();
			if (next < 0) {
				throw new IOException("Closed by the client");
			}
			head.append((char) next);
		}
		return head.toString();
	}

	static void write(Socket socket, String text) throws IOException {
		socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
	}

	String address() {
		return "127.0.0.1:" + port();
	}

	int port() {
		return this.listener.getLocalPort();
	}

	int accepted() {
		return this.sockets.size();
	}

	long open() {
		return this.sockets.stream().filter((socket) -> !socket.isClosed()).count();
	}

	@Override
	public void close() throws IOException {
		this.listener.close();
		this.threads.shutdownNow();
		for (Socket socket : this.sockets) {
			socket.close();
		}
	}

	interface Script {

		void run(Socket socket) throws Exception;

	}

}
