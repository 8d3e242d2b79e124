package io.leaderelection.forwarding;

import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executor;

import javax.net.ssl.SSLContext;

import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.forwarding.Owners.Owner;
import io.leaderelection.forwarding.http.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the deliveries that are under way and the peers that they go to, on the loop's
 * thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callback throws nothing.
final class Courier {

	private static final Duration CHECK_PERIOD = Duration.ofMillis(200);

	private final EventLoop loop = new EventLoop();

	private final Map<Owner, Peer> peers = new HashMap<>();

	private final Set<Delivery> deliveries = new HashSet<>();

	private final LeaderElectionProperties properties;

	private final Owners owners;

	private final Executor threads;

	private final @Nullable SSLContext tls;

	private boolean checking;

	private volatile OptionalLong stoppingSince = OptionalLong.empty();

	Courier(LeaderElectionProperties properties, Owners owners, Executor threads, @Nullable SSLContext tls) {
		this.properties = properties;
		this.owners = owners;
		this.threads = threads;
		this.tls = tls;
	}

	/** For any thread. */
	void start(Delivery delivery, Optional<Owner> owner) {
		this.loop.execute(() -> {
			this.deliveries.add(delivery);
			delivery.ended().thenRun(() -> this.deliveries.remove(delivery));
			if (!this.checking) {
				this.checking = true;
				this.loop.schedule(CHECK_PERIOD, this::check);
			}
			delivery.offer(owner);
		});
	}

	/** For any thread. */
	void setStopping(boolean stopping) {
		this.stoppingSince = stopping ? OptionalLong.of(System.nanoTime()) : OptionalLong.empty();
	}

	private void check() {
		this.peers.values().removeIf((peer) -> !peer.tidy());
		this.checking = !this.deliveries.isEmpty() || !this.peers.isEmpty();
		if (this.checking) {
			this.loop.schedule(CHECK_PERIOD, this::check);
		}
		for (Delivery delivery : List.copyOf(this.deliveries)) {
			delivery.check();
			this.stoppingSince.ifPresent(delivery::endIfEndless);
		}
	}

	Peer peer(Owner owner) {
		return this.peers.computeIfAbsent(owner, (first) -> new Peer(first, this.loop, this.threads,
				"https".equalsIgnoreCase(first.address().getScheme()) ? tls() : null));
	}

	private SSLContext tls() {
		try {
			return (this.tls != null) ? this.tls : SSLContext.getDefault();
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

	Optional<Owner> ownerOf(@Nullable String key) {
		return this.owners.of(key);
	}

	Duration waitTime() {
		return this.properties.forwarding().waitTime();
	}

	Duration longestSilence() {
		return this.properties.drainTimeout().plusSeconds(2);
	}

	EventLoop loop() {
		return this.loop;
	}

}
