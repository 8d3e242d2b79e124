package io.leaderelection.election.context;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.config.InvalidElectionPropertyException;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.driver.Shutdown;
import io.leaderelection.election.memory.MemoryLeasePreparer;
import io.leaderelection.election.memory.MemoryLeaseStore;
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

	private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();

	private final boolean hasShards;

	private final boolean forwards;

	private volatile boolean off;

	private volatile Optional<Shutdown> lastLeft = Optional.empty();

	ElectionHost(ElectionPlan plan, Platform platform) {
		this.election = new Election(plan.settingsBeforeStart(), platform);
		this.hasShards = plan.shards() > 0;
		this.forwards = plan.properties().forwarding().enabled();
		this.off = !plan.isEnabled();
	}

	/** A term never gains or loses members, so a running election starts afresh. */
	void join(ApplicationContext context) {
		this.lastLeft.ifPresent(ElectionHost::finish);
		stop(false);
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
		// The web server stops later, and forwards its last requests meanwhile.
		Optional<Shutdown> shutdown = stop(this.forwards && this.members.isEmpty() && isClosed(context));
		this.lastLeft = shutdown;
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

	static void finish(Shutdown shutdown) {
		shutdown.stopFollowing();
		shutdown.awaitRelease();
	}

	private static boolean isClosed(ApplicationContext member) {
		return member instanceof ConfigurableApplicationContext context && context.isClosed();
	}

	private Optional<Shutdown> stop(boolean follows) {
		Optional<Shutdown> shutdown = this.election.beginStop(follows);
		shutdown.ifPresent(Shutdown::awaitDrain);
		return shutdown;
	}

	private void start() {
		List<ApplicationContext> contexts = this.members.stream().filter((member) -> !isClosed(member)).toList();
		if (contexts.isEmpty()) {
			return;
		}
		// Read afresh, since this may be a restored checkpoint.
		ElectionStart start = new ElectionStart(ElectionPlan.current(contexts.get(0)), contexts, this.election);
		this.election.start(() -> setUp(start));
		if (this.off) {
			// Work that is scheduled at startup then finds a leader.
			Threads.await(() -> !this.election.candidacy().isCandidate() || (hasRole() && start.isSettled()),
					FIRST_TERM_PATIENCE);
		}
	}

	private boolean hasRole() {
		return this.election.work() != null || this.election.currentLeader()
			.filter((leader) -> !leader.equals(this.election.identity()))
			.isPresent();
	}

	private ElectionSetup setUp(ElectionStart start) {
		ElectionPlan plan = start.plan();
		ApplicationContext first = start.contexts().get(0);
		checkShards(plan, "when the beans were made");
		for (ApplicationContext context : start.contexts()) {
			TaskBeans.addTo(start, context);
			context.getBeansOfType(ElectionObserver.class).values().forEach(start::addObserver);
		}
		first.getBeansOfType(Feature.class).values().forEach((feature) -> feature.addTo(start));
		this.off = !plan.isEnabled();
		if (!this.off) {
			first.getBeanProvider(ApplicationAvailability.class)
				.ifUnique((availability) -> start
					.addObserver(new ReadinessFollower((ConfigurableApplicationContext) first, availability)));
		}
		return start.on(backend(plan, start.contexts()));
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
		if ((plan.shards() > 0) != this.hasShards) {
			throw new InvalidElectionPropertyException("shards", plan.shards(),
					"but shards were " + (this.hasShards ? "on " : "off ") + when,
					"Turn them on in both places, or in neither.");
		}
	}

	/**
	 * A feature's one object of this type, for all contexts and starts of the election.
	 */
	public <T> T shared(Class<T> type, Supplier<T> first) {
		return type.cast(this.shared.computeIfAbsent(type, (key) -> first.get()));
	}

	public MemoryLeaseStore memory() {
		return this.memory;
	}

	public boolean isOff() {
		return this.off;
	}

}
