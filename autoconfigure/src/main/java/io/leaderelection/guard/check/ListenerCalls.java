package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import io.leaderelection.election.context.LedListeners;
import io.leaderelection.election.support.MisconfigurationException;
import io.leaderelection.guard.origin.Receivers;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.annotation.MergedAnnotations;

/**
 * A listener that a task runs is leader work, and may call its bean's guarded methods.
 * Whether one does is known only once the listeners are registered, so the refusals of
 * such calls wait here.
 */
public final class ListenerCalls implements SmartLifecycle {

	private final ConfigurableListableBeanFactory beans;

	private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

	private volatile boolean running;

	ListenerCalls(ConfigurableListableBeanFactory beans) {
		this.beans = beans;
	}

	/** None if the method is no listener, or if anything else calls it too. */
	static List<String> idsOf(String bean, Class<?> type, Method method) {
		List<String> callers = Receivers.callersOf(method);
		if (callers.isEmpty()) {
			boolean bound = LostMessageCheck.isStreamFunction(type)
					&& List.of("accept", "apply", "invoke").contains(method.getName());
			return bound ? List.of(bean + "-in-0") : List.of();
		}
		// The annotations of listeners are themselves marked with @MessageMapping.
		if (!callers.stream()
			.allMatch((name) -> Receivers.LISTENERS_WITH_IDS.contains(name) || name.equals("MessageMapping"))) {
			return List.of();
		}
		return MergedAnnotations
			.from(callers.get(0).endsWith("Handler") ? type : method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
			.stream()
			.filter((annotation) -> Receivers.LISTENERS_WITH_IDS.contains(annotation.getType().getSimpleName()))
			.map((annotation) -> annotation.getValue("id", String.class).orElse(""))
			.toList();
	}

	/** Throws the refusal, now or at the start, unless tasks run all these listeners. */
	void refuseUnlessLed(List<String> ids, MisconfigurationException refusal) {
		this.waiting.add(() -> {
			if (!ids.stream().allMatch(this::isLed)) {
				throw refusal;
			}
		});
		if (this.running) {
			start();
		}
	}

	private boolean isLed(String declared) {
		Object id = new EmbeddedValueResolver(this.beans).resolveStringValue(declared);
		return this.beans.getBean(LedListeners.class).includes(String.valueOf(id));
	}

	@Override
	public void start() {
		this.running = true;
		for (Runnable check = this.waiting.poll(); check != null; check = this.waiting.poll()) {
			check.run();
		}
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	/** Before any container starts. */
	@Override
	public int getPhase() {
		return Integer.MIN_VALUE;
	}

}
