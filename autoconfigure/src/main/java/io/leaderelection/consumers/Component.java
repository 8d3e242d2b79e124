package io.leaderelection.consumers;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

import io.leaderelection.consumers.adapter.Adapter;
import io.leaderelection.consumers.adapter.CallsInFlight;
import io.leaderelection.consumers.adapter.Frameworks;
import io.leaderelection.consumers.adapter.StandIn;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;

/**
 * One run of a {@link Lifecycle}, from its start until its work has really ended.
 */
final class Component {

	private static final Logger logger = LoggerFactory.getLogger(Component.class);

	private static final long POLL_MILLIS = 10;

	private static final long RETRY_MILLIS = 1000;

	private final Lifecycle lifecycle;

	/** The adapters that have been hooked, in the order of their stop. */
	private final List<Intake> intakes = new ArrayList<>();

	Component(Lifecycle lifecycle) {
		this.lifecycle = lifecycle;
	}

	static List<Adapter> adaptersOf(Lifecycle lifecycle) {
		return Frameworks.adapters(Proxies.target(lifecycle));
	}

	/**
	 * Starts it.
	 * @param name what its calls are known as, among the work of the term
	 */
	void start(String name, @Nullable TermWork work) {
		for (Adapter adapter : adaptersOf(this.lifecycle)) {
			CallsInFlight calls = adapter.hook();
			this.intakes.add(new Intake(adapter, calls));
			calls.open(name, work);
		}
		this.lifecycle.start();
		if (!this.lifecycle.isRunning()) {
			throw new IllegalStateException(this + " is not running after start()");
		}
	}

	void checkRunning() {
		if (!this.lifecycle.isRunning() || this.intakes.stream().anyMatch((intake) -> intake.adapter().hasDied())) {
			throw new IllegalStateException(this + " has stopped during the term");
		}
	}

	/**
	 * Returns when all have stopped, and no interrupt changes that. They drain first,
	 * since a call of one may need another.
	 */
	static void stopAll(List<Component> components) {
		onOwnThreads(components, Component::drain);
		onOwnThreads(components, Component::stop);
	}

	// An interrupt of the task's thread would cut short the wait inside a stop().
	private static void onOwnThreads(List<Component> components, Consumer<Component> step) {
		Executor ownThread = (stop) -> Threads.named("stop").newThread(stop).start();
		CompletableFuture
			.allOf(components.stream()
				.map((component) -> CompletableFuture.runAsync(() -> step.accept(component), ownThread))
				.toArray(CompletableFuture<?>[]::new))
			.join();
	}

	private void drain() {
		for (Intake intake : this.intakes) {
			try {
				intake.adapter().stopTaking(intake.calls());
			}
			catch (Throwable ex) {
				logger.warn("{} failed to stop taking messages, and any more are refused", this, ex);
			}
			intake.calls().close();
		}
	}

	private void stop() {
		for (boolean first = true; !tryToStop(first); first = false) {
			pause(RETRY_MILLIS);
		}
	}

	private boolean tryToStop(boolean first) {
		try {
			// One that is not running need not call back, but may have things to close.
			if (this.lifecycle instanceof SmartLifecycle smart && smart.isRunning()) {
				CompletableFuture<Boolean> stopped = new CompletableFuture<>();
				smart.stop(() -> stopped.complete(true));
				stopped.join();
			}
			else {
				this.lifecycle.stop();
			}
			while (this.lifecycle.isRunning()) {
				pause(POLL_MILLIS);
			}
			return true;
		}
		catch (Throwable ex) {
			if (first) {
				logger.error("{} failed to stop, and is asked again for as long as it runs", this, ex);
			}
			return !this.lifecycle.isRunning();
		}
	}

	private static void pause(long millis) {
		Thread.interrupted();
		LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
	}

	@Override
	public String toString() {
		return describe(this.lifecycle);
	}

	static String describe(Lifecycle lifecycle) {
		return (lifecycle instanceof StandIn) ? lifecycle.toString() : lifecycle.getClass().getName();
	}

	private record Intake(Adapter adapter, CallsInFlight calls) {
	}

}
