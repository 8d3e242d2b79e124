package io.leaderelection.test;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.election.context.ElectionLifecycle;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.TestContext;

/**
 * The contexts that Spring keeps for this JVM's tests. Each leads by itself, and would do
 * a cluster's work on the same database. So a cluster stops their elections, and the next
 * test to use a context starts its election again.
 */
final class TestLeaders {

	private static final Map<ConfigurableApplicationContext, Use> CONTEXTS = new WeakHashMap<>();

	private TestLeaders() {
	}

	static synchronized void use(TestContext test) {
		if (test.hasApplicationContext()
				&& test.getApplicationContext() instanceof ConfigurableApplicationContext context) {
			Use use = CONTEXTS.computeIfAbsent(context, (first) -> new Use());
			use.threads.add(Thread.currentThread());
			if (use.stopped) {
				use.stopped = false;
				elections(context).forEach(ElectionLifecycle::start);
			}
		}
	}

	static synchronized void release() {
		CONTEXTS.values().forEach((use) -> use.threads.remove(Thread.currentThread()));
	}

	/** Spares those whose tests run in parallel. */
	static synchronized void standAside() {
		CONTEXTS.forEach((context, use) -> {
			if (context.isActive() && use.threads.stream().allMatch(Thread.currentThread()::equals)) {
				elections(context).filter(ElectionLifecycle::isRunning)
					.filter((election) -> context.getBean(ElectionHost.class).isOff())
					.forEach((election) -> {
						use.stopped = true;
						election.stop();
					});
			}
		});
	}

	private static Stream<ElectionLifecycle> elections(ConfigurableApplicationContext context) {
		return context.getBeansOfType(ElectionLifecycle.class, false, false).values().stream();
	}

	private static final class Use {

		final Set<Thread> threads = new HashSet<>();

		boolean stopped;

	}

}
