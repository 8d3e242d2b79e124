package io.leaderelection.frameworks;

import java.time.Duration;
import java.util.concurrent.FutureTask;

import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * An application that leads with the election off, with the means to end its term.
 */
final class Replica implements AutoCloseable {

	final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

	Replica(Class<?>... beans) {
		TestPropertyValues
			.of("leader-election.enabled=false", "leader-election.retry-period=100ms",
					"leader-election.drain-timeout=60s", "leader-election.shards=4")
			.applyTo(this.context);
		this.context.register(beans);
		this.context.register(AopAutoConfiguration.class, LeaderElectionAutoConfiguration.class);
		this.context.refresh();
	}

	static ConditionFactory await() {
		return Awaitility.await()
			.atMost(Duration.ofSeconds(Long.getLong("await.seconds", 30)))
			.pollInterval(Duration.ofMillis(10));
	}

	<T> T bean(Class<T> type) {
		return this.context.getBean(type);
	}

	Leadership leadership() {
		return bean(Leadership.class);
	}

	TestLeadership election() {
		return bean(TestLeadership.class);
	}

	/** Steps down, and returns the term's work once only calls can be holding it up. */
	TermWork beginDrain() {
		return endTerm(leadership()::stepDown);
	}

	TermWork beginLoss() {
		return endTerm(election()::lose);
	}

	// On another thread, since it may wait for the work.
	private TermWork endTerm(Runnable end) {
		TermWork work = bean(Election.class).work();
		Thread thread = new Thread(new FutureTask<>(end, null));
		thread.setDaemon(true);
		thread.start();
		await().until(() -> !work.describe().contains("the event listeners"));
		return work;
	}

	@Override
	public void close() {
		this.context.close();
	}

}
