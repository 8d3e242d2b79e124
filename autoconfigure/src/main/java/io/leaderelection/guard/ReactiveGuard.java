package io.leaderelection.guard;

import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.ReactiveAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

import io.leaderelection.election.Urgency;
import io.leaderelection.runtime.Election;
import io.leaderelection.work.Job;
import io.leaderelection.work.TermWork;

/**
 * Moves the check, and the call itself, to each subscription. The scheduler calls a
 * reactive method once, at startup, and subscribes to its result for every run.
 */
final class ReactiveGuard {

	private ReactiveGuard() {
	}

	static Object guard(ProxyMethodInvocation invocation, ReactiveAdapter adapter, String name, Election election) {
		return adapter.fromPublisher(Flux.defer(() -> {
			TermWork work = election.work();
			Sinks.One<Boolean> lost = Sinks.one();
			Job job = (work != null) ? work.admit(name, Urgency.LOSS, () -> lost.tryEmitValue(true)) : null;
			if (work == null || job == null) {
				return Flux.empty();
			}
			return call(invocation, adapter, name, work).takeUntilOther(lost.asMono())
				.doFinally((signal) -> job.close());
		}));
	}

	// Subscribing can block. Cancelling does not stop that, so it is a call of its own.
	private static Flux<Object> call(ProxyMethodInvocation invocation, ReactiveAdapter adapter, String name,
			TermWork work) {
		return Flux.from((Publisher<Object>) (subscriber) -> {
			try (Job call = work.admit(name, Urgency.LOSS)) {
				((call != null) ? proceed(invocation, adapter) : Flux.empty()).subscribe(subscriber);
			}
		});
	}

	private static Publisher<Object> proceed(ProxyMethodInvocation invocation, ReactiveAdapter adapter) {
		try {
			return adapter.toPublisher(invocation.invocableClone().proceed());
		}
		catch (Throwable ex) {
			return Flux.error(ex);
		}
	}

}
