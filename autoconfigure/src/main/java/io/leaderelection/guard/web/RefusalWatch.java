package io.leaderelection.guard.web;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

import io.leaderelection.guard.CallAdmission;
import reactor.core.Fuseable;
import reactor.core.Scannable;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * Sees a refusal that a handler throws. WebFlux makes a {@code Mono.error} of it, gives
 * that to a catch-all {@code @ExceptionHandler}, and shows it to nobody else.
 */
final class RefusalWatch {

	private volatile boolean installed;

	/** Sets the flag if the call fails so on its way. */
	<T> Mono<T> watch(Supplier<Mono<T>> call, AtomicBoolean refused) {
		if (!this.installed) {
			Hooks.onEachOperator(RefusalWatch.class.getName(),
					Operators.<Object>lift(RefusalWatch::isRefusal, (operator, subscriber) -> {
						subscriber.currentContext()
							.<AtomicBoolean>getOrEmpty(RefusalWatch.class)
							.ifPresent((flag) -> flag.set(true));
						return subscriber;
					}));
			this.installed = true;
		}
		return Mono.defer(call).contextWrite((context) -> context.put(RefusalWatch.class, refused));
	}

	// A scalar only gives what it already holds.
	private static boolean isRefusal(Scannable operator) {
		try {
			if (operator instanceof Fuseable.ScalarCallable<?> scalar) {
				scalar.call();
			}
			return false;
		}
		catch (Throwable ex) {
			return CallAdmission.isRefusal(ex);
		}
	}

}
