package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import org.springframework.core.MethodClassKey;

import io.leaderelection.Term;
import io.leaderelection.work.TermWork;

/**
 * Lets a dispatcher refuse a request before it reads the body, and before {@code @Async}
 * answers for a call that it has only queued. The proxy still makes the real check.
 */
public final class HandlerGate {

	private final Gate gate;

	private final Map<MethodClassKey, Boolean> guarded = new ConcurrentHashMap<>();

	HandlerGate(Gate gate) {
		this.gate = gate;
	}

	public boolean guards(Method handler, Class<?> controller) {
		return this.guarded.computeIfAbsent(new MethodClassKey(handler, controller),
				(key) -> LeaderOnlyAdvisor.covers(handler, controller));
	}

	/**
	 * Returns the term in which a guarded handler would run now.
	 * @throws io.leaderelection.NotLeaderException if it would not
	 */
	public Term check(Method handler, Class<?> controller) {
		TermWork work = this.gate.work();
		if (work != null && work.term().shouldContinue()) {
			return work.term();
		}
		GuardedMethod method = this.gate.describe(handler, controller);
		this.gate.countSkip(method);
		throw method.refusal();
	}

}
