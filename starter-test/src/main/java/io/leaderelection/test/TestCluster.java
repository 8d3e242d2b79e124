package io.leaderelection.test;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.MemoryShardStore;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/**
 * Runs several replicas of an application in one JVM, on the production rules and with
 * their Leases in memory.
 *
 * <pre>{@code
 * try (TestCluster cluster = TestCluster.of(Shop.class).start(3)) {
 *     TestReplica first = cluster.leader();
 *     first.crash();
 *     cluster.awaitSettled();
 *     assertThat(cluster.leader()).isNotSameAs(first);
 * }
 * }</pre>
 *
 * In a {@code @SpringBootTest}, use {@link AutoConfigureTestCluster}.
 * <p>
 * If two replicas ever work at once as the leader or in one shard, the next wait and
 * {@link #close()} throw an {@link AssertionError}. Use it from one thread.
 */
public final class TestCluster implements AutoCloseable {

	/** What would reach beyond loopback, or clash between replicas. */
	private static final List<String> ISOLATION = List.of("leader-election.enabled=true", "leader-election.address=",
			"leader-election.lease-name=test", "leader-election.fast-failover=false",
			"leader-election.migrate-from-config-map=false", "leader-election.pod.candidate-label=", "POD_IP=127.0.0.1",
			"server.address=127.0.0.1", "server.port=0", "spring.jmx.enabled=false", "spring.main.banner-mode=off",
			"spring.main.register-shutdown-hook=false");

	/** Beyond a Lease, the longest that the rules wait before they move a shard. */
	private static final long LONGEST_PAUSE = 60 * Timings.SECOND;

	private static final Duration LONGEST_SETTLING = Duration.ofHours(1);

	private static final Duration THREADS_END_WITHIN = Duration.ofSeconds(10);

	/**
	 * A database may outlive a cluster and its JVM, so fencing tokens begin at the time
	 * of day. It is counted in microseconds, which pass faster than Leases are written.
	 */
	private static final AtomicLong VERSIONS = new AtomicLong(
			TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()));

	private final Launcher launcher;

	private final List<String> properties = new ArrayList<>(ISOLATION);

	private final SharedBeans beans = new SharedBeans();

	private final List<TestReplica> replicas = new CopyOnWriteArrayList<>();

	private final ClusterTime time = new ClusterTime(new DueWork(this.replicas));

	private final Referee referee = new Referee(this.time);

	private volatile boolean storeAvailable = true;

	private final StoreLink.Store store = new StoreLink.Store(new MemoryLeaseStore(VERSIONS),
			new MemoryShardStore(VERSIONS), () -> this.storeAvailable);

	private boolean closed;

	TestCluster(Launcher launcher) {
		this.launcher = launcher;
	}

	/**
	 * Makes a cluster with no replica yet.
	 * @param sources the {@code @SpringBootApplication}, and any further configuration
	 */
	public static TestCluster of(Class<?>... sources) {
		return new TestCluster(Launcher.of(sources.clone()));
	}

	/** Gives properties, each as {@code name=value}, to the replicas that start later. */
	public TestCluster withProperties(String... properties) {
		this.properties.addAll(List.of(properties));
		return this;
	}

	/**
	 * Gives one object to the replicas that start later, in place of their bean of this
	 * type. Among several, it replaces the primary one. If they have none, it is added.
	 * Like a {@code @MockitoBean}, it is neither injected nor proxied.
	 * <p>
	 * A replica refuses to start if the type is ambiguous.
	 */
	public <T> TestCluster withBean(Class<T> type, T bean) {
		this.beans.add(type, bean);
		return this;
	}

	/** As {@link #withBean(Class, Object)}, by a name, an alias or a qualifier. */
	public TestCluster withBean(String name, Object bean) {
		this.beans.add(name, bean);
		return this;
	}

	/**
	 * Sets how long to wait, in real time, for the work that is due at one moment. The
	 * default is one minute.
	 */
	public TestCluster withPatience(Duration patience) {
		this.time.work.setPatience(patience);
		return this;
	}

	/**
	 * For a test that holds work on purpose, as to crash a replica in the middle of a
	 * job. From now on, work gets three real seconds, and the time then moves on without
	 * it.
	 */
	public TestCluster allowUnfinishedWork() {
		this.time.work.allowUnfinished();
		return this;
	}

	/** Sets the time that jobs go by, before the first replica starts. */
	public TestCluster startingAt(Instant time) {
		if (!this.replicas.isEmpty()) {
			throw new IllegalStateException("A replica has started already. Use advance() to move the time");
		}
		this.time.setOrigin(time);
		return this;
	}

	/**
	 * Adds so many replicas and lets them settle, or closes the cluster if that fails.
	 */
	public TestCluster start(int replicas) {
		try {
			for (int added = 0; added < replicas; added++) {
				add();
			}
			awaitSettled();
			return this;
		}
		catch (RuntimeException | Error ex) {
			// Closes the cluster, and keeps a failure of that from hiding this one.
			TestCluster failed = this;
			try (failed) {
				throw ex;
			}
		}
	}

	/**
	 * Starts one more replica, and returns once it is ready.
	 * @param properties for it alone, each as {@code name=value}
	 */
	public TestReplica add(String... properties) {
		if (this.closed) {
			throw new IllegalStateException("The cluster is closed. Each test method needs its own");
		}
		if (this.replicas.isEmpty()) {
			TestLeaders.standAside();
			this.time.start();
		}
		ReplicaProcess process = new ReplicaProcess(this.time, this.store, () -> this.referee.look(this.replicas));
		TestReplica replica = new TestReplica("replica-" + (this.replicas.size() + 1), process);
		this.replicas.add(replica);
		try {
			this.launcher.launch(propertiesOf(replica, properties), (context) -> {
				process.host(context);
				this.beans.giveTo(context, "testClusterBeans");
				keepManagementPortsApart(context);
			});
			process.election();
		}
		catch (RuntimeException | Error ex) {
			replica.stop();
			throw ex;
		}
		return replica;
	}

	private Map<String, String> propertiesOf(TestReplica replica, String[] own) {
		Map<String, String> byName = new LinkedHashMap<>();
		Stream.of(this.properties, List.of("leader-election.identity=" + replica.name()), List.of(own))
			.flatMap(List::stream)
			.map((property) -> property.strip().split("=", 2))
			.forEach((parts) -> byName.put(parts[0].strip(), (parts.length > 1) ? parts[1] : ""));
		return byName;
	}

	private static void keepManagementPortsApart(ConfigurableApplicationContext context) {
		if (context.getEnvironment().getProperty("management.server.port", Integer.class, 0) > 0) {
			context.getEnvironment()
				.getPropertySources()
				.addFirst(new MapPropertySource("testCluster",
						Map.of("management.server.port", 0, "management.server.address", "127.0.0.1")));
		}
	}

	/** The replicas that are running, the oldest first. */
	public List<TestReplica> replicas() {
		return this.replicas.stream().filter(TestReplica::isRunning).toList();
	}

	public Optional<TestReplica> findLeader() {
		return find((replica) -> replica.bean(Leadership.class).isLeader());
	}

	/**
	 * The replica that leads now.
	 * @throws AssertionError if none does
	 */
	public TestReplica leader() {
		return findLeader().orElseThrow(() -> new AssertionError("No replica leads, among " + replicas()));
	}

	public Optional<TestReplica> findOwnerOf(String key) {
		return find((replica) -> replica.bean(Shards.class).leadershipOf(key).isLeader());
	}

	/**
	 * The replica that owns a key's shard now.
	 * @throws AssertionError if none does
	 */
	public TestReplica ownerOf(String key) {
		return findOwnerOf(key)
			.orElseThrow(() -> new AssertionError("No replica owns the key '" + key + "', among " + replicas()));
	}

	private Optional<TestReplica> find(Predicate<TestReplica> wanted) {
		return replicas().stream().filter(wanted).findFirst();
	}

	/** Keeps every replica from reaching the Leases, as an outage of Kubernetes does. */
	public void takeStoreAway() {
		this.storeAvailable = false;
	}

	public void bringStoreBack() {
		this.storeAvailable = true;
	}

	/**
	 * Returns once no term will begin or end unless the test does something. Leases
	 * expire on the way, with no real waiting, but no time passes for jobs. It waits for
	 * work as {@link #advance} does.
	 * @throws AssertionError if terms keep changing, work does not end, or two replicas
	 * have worked at once
	 */
	public void awaitSettled() {
		long began = this.time.leases.now();
		long calm = longest(Timings::leaseDuration) + LONGEST_PAUSE;
		for (long left = calm; left > 0; left = this.referee.changedAt() + calm - this.time.leases.now()) {
			this.time.advanceLeases(left);
			awaitEndings();
			if (this.time.leases.now() - began > LONGEST_SETTLING.toNanos() + calm) {
				throw new AssertionError("Terms still begin and end after an hour of the cluster's time");
			}
		}
	}

	/** The time that jobs go by. The application's own clocks know nothing of it. */
	public Instant now() {
		return this.time.now();
	}

	/**
	 * Moves the time forward, and runs each job that falls due on the way. The time
	 * stands still while a job, a queue's handler, a load or a listener runs, and for
	 * what is given to a term's executor. It does not for a task, which may last all
	 * term.
	 * @throws AssertionError if work {@linkplain #withPatience does not end}, or two
	 * replicas have worked at once
	 */
	public void advance(Duration duration) {
		if (duration.isNegative()) {
			throw new IllegalArgumentException("The time cannot go back, by " + duration.negated());
		}
		this.time.advance(duration, longest(Timings::retryPeriod));
		awaitEndings();
	}

	private void awaitEndings() {
		this.referee.check();
		this.time.awaitEndings();
		this.referee.check();
	}

	/** As {@link #advance}, up to a time. */
	public void advanceTo(Instant time) {
		advance(Duration.between(now(), time));
	}

	private long longest(ToLongFunction<Timings> timing) {
		return replicas().stream()
			.map((replica) -> replica.process().election().settings().timings())
			.mapToLong(timing)
			.max()
			.orElse(0);
	}

	/**
	 * Stops every replica, and waits for its threads.
	 * @throws AssertionError if one does not end, or two replicas have worked at once
	 */
	@Override
	public void close() {
		if (this.closed) {
			return;
		}
		this.closed = true;
		bringStoreBack();
		this.replicas.forEach(TestReplica::reconnect);
		// The leader goes last, so that no new term begins on the way.
		replicas().stream()
			.sorted(Comparator.comparing((replica) -> replica.process().election().isLeader()))
			.forEachOrdered(TestReplica::stop);
		Thread ticker = this.time.stop();
		Threads.await(() -> !ticker.isAlive() && liveThreads().isEmpty(), THREADS_END_WITHIN);
		this.referee.check();
		if (!liveThreads().isEmpty()) {
			throw new AssertionError("These threads ignore their interrupt, and are still running: " + liveThreads());
		}
	}

	private List<String> liveThreads() {
		return this.replicas.stream()
			.flatMap((replica) -> replica.process().liveThreads().map((thread) -> thread.getName() + " of " + replica))
			.toList();
	}

}
