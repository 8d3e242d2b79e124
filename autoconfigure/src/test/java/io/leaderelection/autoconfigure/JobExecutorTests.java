package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

import io.leaderelection.JobFailedEvent;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Threads;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A run includes what it gives to its term's executor.
 */
class JobExecutorTests {

	@AutoClose
	private final StubbornWork stubborn = new StubbornWork();

	private final List<JobFailedEvent> failures = new CopyOnWriteArrayList<>();

	private final AtomicInteger runs = new AtomicInteger();

	private ApplicationContextRunner giving(String timeout, Consumer<Leadership> task) {
		return Contexts.off()
			.withPropertyValues(Contexts.LONG_DRAIN, "timeout=" + timeout)
			.withInitializer(Sharded.on(JobFailedEvent.class, this.failures::add))
			.withInitializer((context) -> ((GenericApplicationContext) context).registerBean(Job.class,
					() -> new Job(this.runs, () -> task.accept(context.getBean(Leadership.class)))));
	}

	@Test
	void aTaskThatThrowsAfterTheMethodHasReturnedFailsTheRun() {
		giving("1h", (leadership) -> {
			this.stubborn.run();
			throw new IllegalStateException("late");
		}).run((context) -> {
			this.stubborn.awaitStart();
			this.stubborn.finish();
			Contexts.await().until(() -> !this.failures.isEmpty());
			assertThat(this.failures.get(0).toString()).contains("late");
		});
	}

	@Test
	void theTimeoutInterruptsATask() {
		giving("200ms", (leadership) -> this.stubborn.run()).run((context) -> {
			this.stubborn.awaitInterrupt();
			assertThat(this.failures).isEmpty();
			this.stubborn.finish();
			Contexts.await().until(() -> !this.failures.isEmpty());
		});
	}

	@Test
	void aRunWhoseTaskGivesUpInADrainIsOwed() {
		giving("1h", (leadership) -> {
			this.stubborn.run();
			leadership.termOfCall().orElseThrow().shouldContinue();
		}).run((context) -> {
			this.stubborn.awaitStart();
			this.stubborn.holdsUp(StubbornWork.beginDrain(context));
			Contexts.await().until(() -> this.runs.get() == 2);
		});
	}

	static class Job {

		private final AtomicInteger runs;

		private final Runnable task;

		Job(AtomicInteger runs, Runnable task) {
			this.runs = runs;
			this.task = task;
		}

		@LeaderScheduled(fixedDelay = "1d", timeout = "${timeout}")
		void run(Term term) {
			this.runs.incrementAndGet();
			term.executor(Threads.parallel("test")).execute(this.task);
		}

	}

}
