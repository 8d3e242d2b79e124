package io.leaderelection.queue;

import java.util.Collection;
import java.util.Objects;
import java.util.function.Consumer;

import io.leaderelection.LeaderQueue;
import io.leaderelection.Term;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.queue.driver.QueueCode;
import io.leaderelection.spi.QueueLink;
import org.jspecify.annotations.Nullable;

/**
 * Calls a bean's code on the caller's thread, and observes its runs.
 */
record BeanCode(String name, QueueLink<LeaderQueue.Handler> link, WorkMonitor monitor) implements QueueCode {

	@Override
	public Collection<String> keys() {
		return Objects.requireNonNull(this.link.keys().get(), "The supplier of keys returned null");
	}

	@Override
	public @Nullable WorkPermit adopt(TermWork work) {
		return work.adoptThisThread("the queue " + this.name);
	}

	@Override
	public void handle(String key, Term term, Consumer<@Nullable Throwable> ended) {
		Objects.requireNonNull(TermWork.ofThisThread()).showToThisThread(term);
		Throwable thrown = null;
		try (WorkMonitor.Run run = this.monitor.start(WorkMonitor.Kind.QUEUE, this.name)) {
			try {
				this.link.handler().handle(key, term);
			}
			catch (Exception | Error ex) {
				run.failed(ex);
				throw ex;
			}
		}
		catch (Throwable ex) {
			thrown = ex;
		}
		ended.accept(thrown);
	}

}
