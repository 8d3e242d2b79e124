package io.leaderelection.election.driver;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.EventListeners;
import io.leaderelection.election.scope.NamedTask;

/**
 * An election on real threads and a Lease in memory, with no Spring.
 */
public final class Rig implements AutoCloseable {

	final MemoryLeaseStore memory = new MemoryLeaseStore();

	final List<Request.Kind> requests = new CopyOnWriteArrayList<>();

	final List<Consumer<Object>> listeners = new CopyOnWriteArrayList<>();

	final List<String> heard = new CopyOnWriteArrayList<>();

	final List<String> observed = new CopyOnWriteArrayList<>();

	final AtomicInteger openWatches = new AtomicInteger();

	/** Frees whatever a test has left blocked. */
	final CompletableFuture<Void> freed = new CompletableFuture<>();

	final Election election;

	final Leadership leadership;

	/** Runs before the store is opened, watched or sent each kind of request. */
	volatile Consumer<String> beforeStore = (call) -> {
	};

	private final ElectionSettings settings;

	Rig(Duration drainTimeout) {
		this.settings = new ElectionSettings("me", "ns/app", "memory",
				Timings.of(Duration.ofHours(2), Duration.ofHours(1), Duration.ofMillis(10), drainTimeout),
				AfterLoss.REJOIN, Set.of(), URI.create("http://me"));
		this.election = new Election(this.settings, new JvmPlatform());
		this.leadership = new ElectionLeadership(this.election);
	}

	public static void await(Callable<Boolean> condition) {
		org.awaitility.Awaitility.await()
			.atMost(Duration.ofSeconds(Long.getLong("await.seconds", 30)))
			.pollInterval(Duration.ofMillis(5))
			.dontCatchUncaughtExceptions()
			.until(condition);
	}

	void start(LeaderTask... tasks) {
		EventListeners audience = (event) -> Stream
			.concat(this.listeners.stream(), Stream.<Consumer<Object>>of(this::hear))
			.<Runnable>map((listener) -> () -> listener.accept(event))
			.toList();
		this.election.start(() -> new ElectionSetup(this.settings, new Store(),
				Stream.of(tasks).map((task) -> new NamedTask("t", task)).toList(), audience,
				List.of(new Thrower(), new Observer())));
	}

	private void hear(Object event) {
		if (event instanceof LeaderChangedEvent changed) {
			this.observed.add("leader " + changed.leader());
		}
		else {
			this.heard.add((event instanceof LeadershipRevokedEvent revoked) ? revoked.reason().name() : "granted");
		}
	}

	void lead(LeaderTask... tasks) {
		start(tasks);
		await(this.leadership::isLeader);
	}

	void awaitRenewals() {
		long before = renewals();
		await(() -> renewals() > before + 3);
	}

	private long renewals() {
		return this.observed.stream().filter("renewed"::equals).count();
	}

	boolean isReleased() {
		return this.requests.contains(Request.Kind.RELEASE);
	}

	@Override
	public void close() {
		this.freed.complete(null);
		this.election.beginStop();
	}

	private final class Store implements LeaseStore {

		@Override
		public void open() {
			Rig.this.beforeStore.accept("OPEN");
		}

		@Override
		public Reply execute(Request request) {
			Rig.this.beforeStore.accept(request.kind().name());
			Rig.this.requests.add(request.kind());
			return Rig.this.memory.execute(request);
		}

		@Override
		public Watch watch(long afterVersion, Consumer<Reply> listener) {
			Rig.this.beforeStore.accept("WATCH");
			Watch watch = Rig.this.memory.watch(afterVersion, listener);
			Rig.this.openWatches.incrementAndGet();
			return () -> {
				watch.close();
				Rig.this.openWatches.decrementAndGet();
			};
		}

	}

	private static final class Thrower implements ElectionObserver {

		@Override
		public void granted(Term term) {
			throw new AssertionError("pretended");
		}

	}

	private final class Observer implements ElectionObserver {

		@Override
		public void changed(ElectionStatus status) {
			if (status.problem() != null) {
				Rig.this.observed.add(status.problem().message());
			}
		}

		@Override
		public void granted(Term term) {
			Rig.this.observed.add("granted");
		}

		@Override
		public void revoked(Term term, LeadershipRevokedEvent.Reason reason, String cause) {
			Rig.this.observed.add(cause);
		}

		@Override
		public void renewed(Duration latency, boolean success) {
			Rig.this.observed.add(success ? "renewed" : "not renewed");
		}

		@Override
		public void overdue(String work) {
			Rig.this.observed.add("overdue: " + work);
		}

		@Override
		public void stopped() {
			Rig.this.observed.add("stopped");
		}

		@Override
		public Optional<String> unreadyBecause() {
			return Optional.of("pretended");
		}

	}

}
