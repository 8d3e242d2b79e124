package io.leaderelection.spring.context;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.concurrent.Platform;
import io.leaderelection.concurrent.Threads;
import io.leaderelection.config.ElectionPlan;
import io.leaderelection.config.InvalidElectionPropertyException;
import io.leaderelection.driver.Election;
import io.leaderelection.driver.ElectionObserver;
import io.leaderelection.driver.ElectionSetup;
import io.leaderelection.driver.Shutdown;
import io.leaderelection.driver.ThreadedStoreCalls;
import io.leaderelection.protocol.lease.ElectionSettings;
import io.leaderelection.scope.NamedTask;
import io.leaderelection.spring.schedule.BeanJobs;
import io.leaderelection.spring.schedule.JobParts;
import io.leaderelection.store.memory.MemoryLeasePreparer;
import io.leaderelection.store.memory.MemoryLeaseStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Starts and stops one election for the contexts that take part in it. That is usually
 * one, but a parent and a child that name the same Lease must lead together.
 */
public final class ElectionHost {

	private static final Logger logger = LoggerFactory.getLogger(ElectionHost.class);

	private static final Duration FIRST_TERM_PATIENCE = Duration.ofSeconds(70);

	private final Election election;

	private final MemoryLeaseStore memory = new MemoryLeaseStore();

	/** The first one's settings count. */
	private final List<ApplicationContext> members = new CopyOnWriteArrayList<>();

	private final Optional<ShardHost> shards;

	private volatile boolean off;

	ElectionHost(ElectionPlan plan, Platform platform) {
		this.election = new Election(plan.settingsBeforeStart(), platform);
		this.shards = (plan.shards() > 0) ? Optional.of(new ShardHost(plan.shards(), this.election)) : Optional.empty();
		this.off = !plan.isEnabled();
	}

	/** A term never gains or loses members, so a running election starts afresh. */
	void join(ApplicationContext context) {
		stop();
		this.members.add(context);
		try {
			start();
		}
		catch (RuntimeException ex) {
			leave(context);
			throw ex;
		}
	}

	Optional<Shutdown> leave(ApplicationContext context) {
		if (!this.members.remove(context)) {
			return Optional.empty();
		}
		Optional<Shutdown> shutdown = stop();
		shutdown.ifPresentOrElse((stopping) -> stopping.whenOver(this::restart), this::restart);
		return shutdown;
	}

	/** For the contexts that remain, none of which is there to catch a failure. */
	private void restart() {
		try {
			start();
		}
		catch (RuntimeException | LinkageError ex) {
			this.election.failedToRestart();
			logger.error("The election could not start again after one of its contexts had left; both probes are down",
					ex);
		}
	}

	private Optional<Shutdown> stop() {
		Optional<Shutdown> shutdown = this.election.beginStop();
		shutdown.ifPresent(Shutdown::awaitDrain);
		return shutdown;
	}

	private void start() {
		List<ApplicationContext> contexts = this.members.stream()
			.filter((member) -> !(member instanceof ConfigurableApplicationContext context && context.isClosed()))
			.toList();
		if (contexts.isEmpty()) {
			return;
		}
		this.election.start(() -> setUp(contexts));
		if (this.off && !this.election.settings().has(ElectionSettings.Option.NEVER_STANDS)) {
			// Work that is scheduled at startup then finds a leader.
			Threads.await(() -> hasRole() && this.shards.map(ShardHost::hasHadEveryShard).orElse(true),
					FIRST_TERM_PATIENCE);
		}
	}

	private boolean hasRole() {
		return this.election.work() != null || this.election.currentLeader()
			.filter((leader) -> !leader.equals(this.election.identity()))
			.isPresent();
	}

	/** Reads the environment afresh, since this may be a restored checkpoint. */
	private ElectionSetup setUp(List<ApplicationContext> contexts) {
		ApplicationContext first = contexts.get(0);
		ElectionPlan plan = ElectionPlan.current(first);
		checkShards(plan, "when the beans were made");
		List<NamedTask> tasks = new ArrayList<>();
		contexts.forEach((context) -> tasks.addAll(TaskBeans.of(context)));
		List<ElectionObserver> observers = new ArrayList<>();
		contexts.forEach((context) -> observers.addAll(context.getBeansOfType(ElectionObserver.class).values()));
		JobParts jobs = BeanJobs.setUp(contexts, this.election, plan.shards(), plan.properties().storeErrorMessages());
		observers.addAll(jobs.observers());
		tasks.addAll(jobs.leaderTasks());
		this.off = !plan.isEnabled();
		if (!this.off) {
			first.getBeanProvider(ApplicationAvailability.class)
				.ifUnique((availability) -> observers
					.add(new ReadinessFollower((ConfigurableApplicationContext) first, availability)));
		}
		Backend backend = backend(plan, contexts);
		observers.addAll(backend.observers());

		return new ElectionSetup(backend.settings(), backend.leases(), new ThreadedStoreCalls(backend.io()), tasks,
				new ContextListeners(contexts), observers,
				this.shards.map((host) -> host.drivers(plan, backend, contexts, jobs.shardTasks())));
	}

	private Backend backend(ElectionPlan plan, List<ApplicationContext> contexts) {
		if (!plan.isEnabled()) {
			this.memory.reset();
			contexts.forEach((context) -> context.getBeansOfType(MemoryLeasePreparer.class)
				.values()
				.forEach((preparer) -> preparer.prepare(this.memory)));
			return Backend.whileOff(plan, this.memory, this.election);
		}
		ApplicationContext first = contexts.get(0);
		return first.containsBean(TestBackend.BEAN_NAME)
				? Backend.inTest(plan, first.getBean(TestBackend.class), this.election)
				: Backend.onKubernetes(plan, first, this.election);
	}

	public Election election() {
		return this.election;
	}

	/** Beans have been wired for shards or for none, so only their count can change. */
	void checkShards(ElectionPlan plan, String when) {
		if ((plan.shards() > 0) != this.shards.isPresent()) {
			throw new InvalidElectionPropertyException("shards", plan.shards(),
					"but shards were " + (this.shards.isPresent() ? "on " : "off ") + when,
					"Turn them on in both places, or in neither.");
		}
	}

	public Optional<ShardHost> shards() {
		return this.shards;
	}

	public MemoryLeaseStore memory() {
		return this.memory;
	}

	public boolean isOff() {
		return this.off;
	}

}
