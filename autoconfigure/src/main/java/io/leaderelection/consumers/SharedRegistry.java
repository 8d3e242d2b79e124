package io.leaderelection.consumers;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanWrapperImpl;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;

/**
 * Stands in for a listener registry, of which Spring may start and stop only the
 * containers that no task runs.
 */
final class SharedRegistry implements SmartLifecycle {

	private final SmartLifecycle registry;

	private final LedComponents led;

	private volatile boolean running;

	/** Absent until the first stop. */
	private volatile @Nullable List<SmartLifecycle> stopped;

	SharedRegistry(SmartLifecycle registry, LedComponents led) {
		this.registry = registry;
		this.led = led;
	}

	@Override
	public void start() {
		List<SmartLifecycle> toResume = this.stopped;
		if (toResume == null) {
			startRegistry();
		}
		else {
			// From its second start on, a registry starts every container.
			others().filter((each) -> each.isAutoStartup() || toResume.contains(each)).forEach(Lifecycle::start);
		}
		this.running = true;
	}

	private void startRegistry() {
		List<SmartLifecycle> held = containers().filter(this.led::contains)
			.filter(SmartLifecycle::isAutoStartup)
			.toList();
		held.forEach((each) -> setAutoStartup(each, false));
		this.registry.start();
		// A task goes by the switch, to tell which containers the application left off.
		held.forEach((each) -> setAutoStartup(each, true));
	}

	// Every container has this property, but not every library's interface.
	private static void setAutoStartup(SmartLifecycle container, boolean on) {
		new BeanWrapperImpl(container).setPropertyValue("autoStartup", on);
	}

	@Override
	public void stop() {
		beginStop().forEach(Lifecycle::stop);
	}

	@Override
	public void stop(Runnable callback) {
		List<SmartLifecycle> containers = beginStop();
		AtomicInteger pending = new AtomicInteger(containers.size() + 1);
		Runnable countDown = () -> {
			if (pending.decrementAndGet() == 0) {
				callback.run();
			}
		};
		containers.forEach((container) -> container.stop(countDown));
		countDown.run();
	}

	private List<SmartLifecycle> beginStop() {
		List<SmartLifecycle> containers = others().filter(Lifecycle::isRunning).toList();
		this.stopped = containers;
		this.running = false;
		return containers;
	}

	private Stream<SmartLifecycle> others() {
		return containers().filter((container) -> !this.led.contains(container));
	}

	private Stream<SmartLifecycle> containers() {
		return Listeners.containers(this.registry).values().stream().map(SmartLifecycle.class::cast);
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public boolean isAutoStartup() {
		return this.registry.isAutoStartup();
	}

	@Override
	public int getPhase() {
		return this.registry.getPhase();
	}

}
