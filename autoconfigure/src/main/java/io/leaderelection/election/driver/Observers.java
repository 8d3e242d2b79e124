package io.leaderelection.election.driver;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings news to the starter's observers on a thread of their own, so that a slow
 * listener cannot hold up the log or the pod label.
 */
record Observers(List<ElectionObserver> all, Executor thread) {

	private static final Logger logger = LoggerFactory.getLogger(Observers.class);

	void tell(Consumer<ElectionObserver> news) {
		this.thread.execute(() -> {
			for (ElectionObserver observer : this.all) {
				try {
					news.accept(observer);
				}
				catch (Throwable ex) {
					logger.error("{} failed", observer.getClass().getName(), ex);
				}
			}
		});
	}

}
