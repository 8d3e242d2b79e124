package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import javax.net.ssl.SSLContext;

import io.leaderelection.forwarding.Owners.Owner;
import io.leaderelection.forwarding.http.EventLoop;
import io.leaderelection.forwarding.http.PeerConnection;
import org.jspecify.annotations.Nullable;

/**
 * One owner, and the idle connections on which it has proven itself. Only the loop's
 * thread may use it.
 */
final class Peer {

	private static final int MOST_IDLE = 256;

	private static final Duration LONGEST_IDLE = Duration.ofSeconds(30);

	private final URI address;

	private final @Nullable Secret secret;

	private final EventLoop loop;

	private final Executor threads;

	private final @Nullable SSLContext tls;

	private final Deque<Link> idle = new ArrayDeque<>();

	private long usedAt = System.nanoTime();

	/** Nobody will take or tidy its idle connections any more. */
	private boolean forgotten;

	Peer(Owner owner, EventLoop loop, Executor threads, @Nullable SSLContext tls) {
		this.address = owner.address();
		this.secret = (owner.secret() != null) ? new Secret(owner.secret()) : null;
		this.loop = loop;
		this.threads = threads;
		this.tls = tls;
	}

	URI address() {
		return this.address;
	}

	boolean hasSecret() {
		return this.secret != null;
	}

	Secret secret() {
		return Objects.requireNonNull(this.secret);
	}

	/** Looks the host up, away from the loop, and completes on it. */
	CompletableFuture<InetSocketAddress> resolve() {
		int port = (this.address.getPort() >= 0) ? this.address.getPort()
				: ClientView.usualPort(this.address.getScheme());
		String host = this.address.getHost();
		if (host.matches("[\\d.]+|\\[.*")) {
			return CompletableFuture.completedFuture(new InetSocketAddress(host, port));
		}
		return CompletableFuture.supplyAsync(() -> new InetSocketAddress(host, port), this.threads)
			.thenApplyAsync((socket) -> socket, this.loop);
	}

	PeerConnection connect(InetSocketAddress socket) throws IOException {
		this.usedAt = System.nanoTime();
		return PeerConnection.open(this.loop, this.address, socket, this.tls);
	}

	@Nullable Link takeIdle() {
		Link link = this.idle.pollFirst();
		while (link != null && !link.connection.isOpen()) {
			link = this.idle.pollFirst();
		}
		return link;
	}

	void giveBack(Link link) {
		this.usedAt = System.nanoTime();
		link.usedAt = this.usedAt;
		if (!this.forgotten && link.connection.isOpen() && this.idle.size() < MOST_IDLE) {
			this.idle.addFirst(link);
		}
		else {
			link.connection.close();
		}
	}

	/** Closes what has long been idle, and says whether the peer is still in use. */
	boolean tidy() {
		while (!this.idle.isEmpty() && this.idle.getLast().idleFor().compareTo(LONGEST_IDLE) > 0) {
			this.idle.removeLast().connection.close();
		}
		this.forgotten = this.idle.isEmpty() && System.nanoTime() - this.usedAt > LONGEST_IDLE.toNanos();
		return !this.forgotten;
	}

	/** A connection to the proven owner, with the number that the owner gave it. */
	static final class Link {

		final PeerConnection connection;

		final String number;

		private long serial;

		private long usedAt = System.nanoTime();

		Link(PeerConnection connection, String number) {
			this.connection = connection;
			this.number = number;
		}

		long nextSerial() {
			return ++this.serial;
		}

		Duration idleFor() {
			return Duration.ofNanos(System.nanoTime() - this.usedAt);
		}

	}

}
