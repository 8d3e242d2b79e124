package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodClassKey;

import io.leaderelection.runtime.Election;
import io.leaderelection.work.TermWork;
import io.leaderelection.work.WorkMonitor;
import io.leaderelection.work.WorkMonitor.Incident;
import io.leaderelection.work.WorkMonitor.Kind;
import io.leaderelection.work.WorkMonitor.Run;

/**
 * The guard's way to the election and the monitor, which are made after it.
 */
final class Gate {

	private final Supplier<Election> election;

	private final Supplier<WorkMonitor> monitor;

	private final Map<MethodClassKey, GuardedMethod> methods = new ConcurrentHashMap<>();

	Gate(Supplier<Election> election, Supplier<WorkMonitor> monitor) {
		this.election = election;
		this.monitor = monitor;
	}

	GuardedMethod describe(Method method, Class<?> targetClass) {
		return this.methods.computeIfAbsent(new MethodClassKey(method, targetClass),
				(key) -> GuardedMethod.of(method, targetClass));
	}

	@Nullable TermWork work() {
		return this.election.get().work();
	}

	Run start(GuardedMethod method) {
		return this.monitor.get().start(Kind.CALL, method.shortName());
	}

	void countSkip(GuardedMethod method) {
		this.monitor.get().count(Incident.SKIP, Kind.CALL, method.shortName());
	}

}
