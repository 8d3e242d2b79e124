package io.leaderelection.jobs;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

import io.leaderelection.Term;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.JobCode;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/**
 * Runs a job inside the application's task decorators. They see what it throws, but
 * cannot make a success of that, nor of a run that they left out or moved to a thread
 * that no drain would wait for.
 */
record Decorated(JobCode code, List<TaskDecorator> decorators) implements JobCode {

	@Override
	public void run(Attempt attempt, Term term) throws Throwable {
		Thread own = Thread.currentThread();
		AtomicBoolean ran = new AtomicBoolean();
		AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
		Runnable task = () -> {
			Assert.state(own.equals(Thread.currentThread()), "A job runs only on its own thread");
			ran.set(true);
			try {
				this.code.run(attempt, term);
			}
			catch (Throwable ex) {
				failure.set(ex);
				ReflectionUtils.rethrowRuntimeException(ex);
			}
		};
		for (TaskDecorator decorator : this.decorators) {
			task = decorator.decorate(task);
		}
		try {
			task.run();
		}
		catch (Throwable ex) {
			failure.compareAndSet(null, ex);
		}
		Throwable thrown = failure.get();
		if (thrown != null) {
			throw thrown;
		}
		Assert.state(ran.get(), "A TaskDecorator did not run the job on the thread that called it");
	}

}
