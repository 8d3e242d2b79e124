package io.leaderelection.election.scope;

import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;

import io.leaderelection.election.rules.Urgency;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls the application's listeners one at a time, in order, on a thread of their own.
 */
public final class EventQueue implements Executor {

	private static final Logger logger = LoggerFactory.getLogger(EventQueue.class);

	private final Supplier<Executor> serialThreads;

	private final Deque<Runnable> calls = new ConcurrentLinkedDeque<>();

	private volatile Executor thread;

	private final AtomicReference<@Nullable Interruptible> calling = new AtomicReference<>();

	private volatile boolean closed;

	public EventQueue(Supplier<Executor> serialThreads) {
		this.serialThreads = serialThreads;
		this.thread = serialThreads.get();
	}

	public void publish(EventListeners audience, Object event) {
		execute(() -> {
			List<Runnable> listeners = audience.callsFor(event);
			for (int i = listeners.size() - 1; i >= 0; i--) {
				this.calls.addFirst(listeners.get(i));
			}
		});
	}

	@Override
	public void execute(Runnable call) {
		this.calls.addLast(call);
		resume();
	}

	private void resume() {
		Executor own = this.thread;
		own.execute(() -> {
			Runnable call;
			while (!this.closed && own.equals(this.thread) && (call = this.calls.pollFirst()) != null) {
				run(call);
			}
		});
	}

	private void run(Runnable call) {
		Interruptible listener = new Interruptible(null, Urgency.OVERDUE);
		this.calling.set(listener);
		try {
			call.run();
		}
		catch (Throwable ex) {
			logger.error("A listener failed on a leadership event", ex);
		}
		this.calling.compareAndSet(listener, null);
		listener.release();
	}

	/** Makes no more calls, not even those that are waiting. */
	void close() {
		this.closed = true;
	}

	public void interrupt(Urgency urgency) {
		Interruptible listener = this.calling.get();
		if (listener != null) {
			listener.interrupt(urgency);
		}
	}

	/**
	 * Carries on with another thread, if a listener is itself waiting for the shutdown.
	 */
	public void excuse(Predicate<Thread> threads) {
		Interruptible listener = this.calling.get();
		if (listener != null && threads.test(listener.thread()) && this.calling.compareAndSet(listener, null)) {
			this.thread = this.serialThreads.get();
			resume();
		}
	}

}
