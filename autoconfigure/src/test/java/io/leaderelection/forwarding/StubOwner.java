package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.forwarding.Reception.Arrival;
import io.leaderelection.forwarding.Reception.Reply;
import io.leaderelection.forwarding.http.Answer;

import org.springframework.util.StringUtils;

/**
 * A server on loopback with a real {@link Reception}, for requests without a body.
 */
final class StubOwner implements Owners, AutoCloseable {

	final Reception reception = new Reception(this);

	/** All that has reached it. */
	final List<String> lines = new CopyOnWriteArrayList<>();

	final List<Arrival> arrivals = new CopyOnWriteArrayList<>();

	/** How many more of the clients' requests meet a closing connection. */
	final AtomicInteger unread = new AtomicInteger();

	volatile boolean keepsAlive = true;

	volatile String reply;

	private final String secret = UUID.randomUUID().toString();

	private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));

	private final List<Socket> sockets = new CopyOnWriteArrayList<>();

	/** Writes the reply to each request that it lets in, or hangs up on null. */
	StubOwner(String reply) throws IOException {
		this.reply = reply;
		new Thread(new FutureTask<>(() -> {
			while (true) {
				Socket socket = this.server.accept();
				this.sockets.add(socket);
				new Thread(new FutureTask<>(() -> serve(socket))).start();
			}
		})).start();
	}

	private Void serve(Socket socket) throws IOException {
		try (socket) {
			BufferedReader in = new BufferedReader(
					new InputStreamReader(socket.getInputStream(), StandardCharsets.ISO_8859_1));
			String text;
			do {
				List<String> head = in.lines().takeWhile(StringUtils::hasText).toList();
				this.lines.addAll(head);
				text = (head.get(0).startsWith("OPTIONS") || this.unread.getAndDecrement() <= 0) ? answer(head) : null;
				socket.getOutputStream().write(((text != null) ? text : "").getBytes(StandardCharsets.ISO_8859_1));
			}
			while (text != null && this.keepsAlive);
		}
		return null;
	}

	private String answer(List<String> head) {
		Reception.Receipt receipt = this.reception.receive(sealIn(head));
		if (receipt instanceof Arrival arrival) {
			this.arrivals.add(arrival);
			return this.reply;
		}
		return text(((Reply) receipt).answer(), this.keepsAlive);
	}

	static String text(Answer answer, boolean keepsAlive) {
		StringBuilder text = new StringBuilder("HTTP/1.1 " + answer.status() + " \r\nContent-Length: 0\r\n");
		answer.headers().forEach((name, value) -> text.append(name + ": " + value + "\r\n"));
		return text + (keepsAlive ? "\r\n" : "Connection: close\r\n\r\n");
	}

	/** The last one. */
	static String sealIn(List<String> lines) {
		return lines.stream()
			.filter((line) -> line.startsWith(Marks.SEAL))
			.reduce((earlier, later) -> later)
			.orElseThrow()
			.split(": ")[1];
	}

	Owner owner() {
		return new Owner(URI.create("http://127.0.0.1:" + this.server.getLocalPort()), this.secret);
	}

	@Override
	public Optional<Owner> of(String key) {
		return Optional.of(owner());
	}

	@Override
	public boolean admits(String key) {
		return true;
	}

	@Override
	public String ownSecret() {
		return this.secret;
	}

	@Override
	public void close() throws IOException {
		this.server.close();
		for (Socket socket : this.sockets) {
			socket.close();
		}
	}

}
