package io.leaderelection.runtime;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers events to the application on one thread and news to the starter's observers on
 * another, so that a slow listener cannot hold up the log or the pod label.
 */
final class Callbacks {

	private static final Logger logger = LoggerFactory.getLogger(Callbacks.class);

	private final Consumer<Object> publisher;

	private final List<ElectionObserver> observers = new CopyOnWriteArrayList<>();

	private final Executor eventThread = Threads.serial("events");

	private final Executor observerThread = Threads.serial("observers");

	Callbacks(Consumer<Object> publisher) {
		this.publisher = publisher;
	}

	void add(ElectionObserver observer) {
		this.observers.add(observer);
	}

	void publish(Object event) {
		this.eventThread.execute(() -> call(this.publisher, event));
	}

	void publish(Object event, Runnable then) {
		this.eventThread.execute(() -> {
			call(this.publisher, event);
			then.run();
		});
	}

	void observe(Consumer<ElectionObserver> news) {
		this.observerThread.execute(() -> this.observers.forEach((observer) -> call(news, observer)));
	}

	private static <T> void call(Consumer<T> callback, T argument) {
		try {
			callback.accept(argument);
		}
		catch (Throwable ex) {
			logger.error("A leader election callback failed for {}", argument, ex);
		}
	}

	boolean flushEvents(Duration limit) {
		return Threads.flush(this.eventThread, limit);
	}

	void flushObservers(Duration limit) {
		Threads.flush(this.observerThread, limit);
	}

}
