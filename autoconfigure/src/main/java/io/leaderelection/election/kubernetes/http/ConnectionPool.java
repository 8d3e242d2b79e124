package io.leaderelection.election.kubernetes.http;

import java.time.Duration;
import java.util.function.Supplier;

import io.fabric8.kubernetes.client.http.HttpClient;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection for the next request, unless it may be dead. A connection is a
 * whole HTTP client that serves one request at a time: a client does not say which of its
 * sockets it will use, and one that has broken is replaced along with its socket.
 * <p>
 * With a shared client, a slow spell would leave two sockets open, and a NAT timeout
 * could kill both. A renewal would hang on one, its second attempt on the other, and the
 * term would be lost.
 */
final class ConnectionPool {

	/** A connection that answered this recently is as good as a new one, and quicker. */
	private static final Duration JUST_NOW = Duration.ofMillis(100);

	private final Supplier<HttpClient> connections;

	private @Nullable HttpClient idle;

	private long idleSince;

	private int inUse;

	private boolean closed;

	ConnectionPool(Supplier<HttpClient> connections) {
		this.connections = connections;
	}

	/** Whatever is taken must be given to {@link #keep} or {@link #discard}. */
	HttpClient take() {
		HttpClient kept = takeIdle();
		if (kept != null) {
			return kept;
		}
		HttpClient opened = this.connections.get();
		synchronized (this) {
			this.inUse++;
		}
		return opened;
	}

	private synchronized @Nullable HttpClient takeIdle() {
		if (this.inUse > 0) {
			distrustIdle();
		}
		HttpClient kept = this.idle;
		if (kept != null) {
			this.idle = null;
			this.inUse++;
		}
		return kept;
	}

	synchronized void keep(HttpClient connection) {
		this.inUse--;
		closeIdle();
		this.idle = connection;
		this.idleSince = System.nanoTime();
		if (this.closed) {
			closeIdle();
		}
	}

	synchronized void discard(HttpClient connection) {
		this.inUse--;
		connection.close();
		distrustIdle();
	}

	/** Whatever makes one request hang or fail may have killed the idle socket too. */
	private void distrustIdle() {
		if (System.nanoTime() - this.idleSince > JUST_NOW.toNanos()) {
			closeIdle();
		}
	}

	private void closeIdle() {
		if (this.idle != null) {
			this.idle.close();
			this.idle = null;
		}
	}

	synchronized void close() {
		this.closed = true;
		closeIdle();
	}

}
