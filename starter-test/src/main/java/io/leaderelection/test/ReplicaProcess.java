package io.leaderelection.test;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.context.TestBackend;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.GivenWork;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.shards.TestShardBackend;
import io.leaderelection.shards.rules.ShardStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * What a process is to a real replica: it can exit, be halted and be killed. Here each of
 * those ends one context and its threads, and leaves the JVM alone.
 */
final class ReplicaProcess implements TestBackend, TestShardBackend, ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(TestCluster.class);

	private static final Duration PATIENCE = Duration.ofSeconds(3);

	final StoreLink link;

	private final ClusterTime time;

	private final ReplicaPlatform platform;

	private final List<Thread> closers = new CopyOnWriteArrayList<>();

	private volatile @Nullable ConfigurableApplicationContext context;

	private volatile @Nullable Election election;

	private volatile boolean alive = true;

	ReplicaProcess(ClusterTime time, StoreLink.Store store, Runnable afterTurn) {
		this.time = time;
		this.link = new StoreLink(store);
		this.platform = new ReplicaPlatform(time, afterTurn, this::halt);
	}

	void host(ConfigurableApplicationContext context) {
		this.context = context;
		context.getBeanFactory().registerSingleton(BEAN_NAME, this);
	}

	@Override
	public Platform platform() {
		return this.platform;
	}

	@Override
	public LeaseStore leaseStore(Timings timings, boolean hasShards) {
		return this.link.leases(timings, hasShards);
	}

	@Override
	public ShardStore shardStore(Timings timings) {
		return this.link.shards(timings);
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.election = context().getBean(Election.class);
	}

	@Override
	public void changed(ElectionStatus status) {
		if (status.lost() && election().isRunning()
				&& election().settings().afterLoss() == ElectionSettings.AfterLoss.EXIT) {
			closeInBackground();
		}
	}

	private void halt(String why) {
		logger.error("{}", why);
		freeze();
		closeInBackground();
	}

	private void closeInBackground() {
		Thread closer = Threads.named("exit").newThread(this::exit);
		this.closers.add(closer);
		this.time.work.giveHeadStart(() -> closer.getState() == Thread.State.TERMINATED);
		closer.start();
	}

	void kill() {
		freeze();
		Threads.await(() -> election().scopes()
			.stream()
			.map(Scope::work)
			.allMatch((work) -> work == null || work.running().findAny().isEmpty()), PATIENCE);
		exit();
	}

	private void freeze() {
		synchronized (this.time) {
			this.alive = false;
			this.link.setCut(true);
			this.platform.freeze();
			election().abandon();
		}
	}

	void exit() {
		try {
			if (this.context != null) {
				this.context.close();
			}
		}
		finally {
			this.alive = false;
			this.platform.end();
		}
	}

	boolean isAlive() {
		return this.alive;
	}

	/** None once it is dead, since the work of a real one would have died with it. */
	List<Scope> scopes() {
		Election started = this.election;
		return (started != null && this.alive) ? started.scopes() : List.of();
	}

	/**
	 * What the starter has set going, and must end: all that its pools and timers run,
	 * the loads, and the tasks of a term's executor. The application's own timers and
	 * requests go by real time, and might never all rest at once.
	 */
	Stream<?> dueWork() {
		// Threads come first, since they hand work on to executors.
		return this.alive ? Stream.concat(this.platform.errands(), terms().flatMap(ReplicaProcess::dueIn))
				: Stream.empty();
	}

	private static Stream<WorkPermit> dueIn(TermWork work) {
		// Until a term is open, its tasks are loads.
		boolean loading = !work.isOpen() && work.term().shouldContinue();
		return work.running().filter((permit) -> loading || permit.name().equals(GivenWork.NAME));
	}

	/** Says more than a thread's name does, such as a run's key. */
	Stream<WorkPermit> calls() {
		return terms().flatMap(TermWork::running).filter((permit) -> !permit.isTask());
	}

	/** Its terms that drain, and its own exit. */
	Stream<?> endings() {
		return Stream.concat(terms().filter((work) -> !work.term().shouldContinue() && !work.hasStopped()),
				this.closers.stream().filter((closer) -> this.alive));
	}

	private Stream<TermWork> terms() {
		return scopes().stream().map(Scope::work).filter(Objects::nonNull);
	}

	Stream<Thread> liveThreads() {
		return Stream.concat(this.platform.liveThreads().stream(), this.closers.stream().filter(Thread::isAlive));
	}

	ConfigurableApplicationContext context() {
		return Objects.requireNonNull(this.context);
	}

	Election election() {
		Election started = this.election;
		if (started == null) {
			throw new IllegalStateException(
					"The application has started no election. Give TestCluster a class with @SpringBootApplication or @EnableAutoConfiguration");
		}
		return started;
	}

}
