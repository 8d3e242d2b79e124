package io.leaderelection.guard.config;

import java.util.stream.Stream;

import io.leaderelection.guard.ResultTracker;
import io.leaderelection.guard.key.CallKey;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/**
 * What the guard reaches by reflection.
 */
final class GuardRuntimeHints implements RuntimeHintsRegistrar {

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		Stream
			.of(ResultTracker.REACTOR, ResultTracker.STREAMS, ResultTracker.COROUTINES, ResultTracker.WEB,
					ResultTracker.MVC, ResultTracker.SERVLET)
			.forEach((type) -> hints.reflection().registerTypeIfPresent(classLoader, type));
		hints.reflection().registerType(CallKey.Root.class, MemberCategory.INVOKE_PUBLIC_METHODS);
	}

}
