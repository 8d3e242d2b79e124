package io.leaderelection.guard.config;

import java.util.stream.Stream;

import io.leaderelection.guard.ResultTracker;
import io.leaderelection.guard.key.CallKey;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;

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
		Stream
			.of("scheduling.concurrent.ThreadPoolTaskExecutor", "core.task.SimpleAsyncTaskExecutor",
					"kafka.listener.adapter.MessagingMessageListenerAdapter",
					"amqp.rabbit.listener.AbstractMessageListenerContainer",
					"amqp.rabbit.listener.adapter.MessagingMessageListenerAdapter",
					"kafka.config.KafkaListenerEndpointRegistry", "jms.config.JmsListenerEndpointRegistry",
					"amqp.rabbit.listener.RabbitListenerEndpointRegistry",
					"cloud.stream.binder.AbstractMessageChannelBinder")
			.forEach((type) -> hints.reflection()
				.registerTypeIfPresent(classLoader, "org.springframework." + type, MemberCategory.DECLARED_FIELDS));
		Stream
			.of("kafka.listener.CommonErrorHandler", "kafka.listener.AfterRollbackProcessor",
					"kafka.listener.KafkaListenerErrorHandler", "amqp.rabbit.listener.api.RabbitListenerErrorHandler",
					"util.ErrorHandler")
			.map((type) -> "org.springframework." + type)
			.filter((type) -> ClassUtils.isPresent(type, classLoader))
			.forEach((type) -> hints.proxies()
				.registerJdkProxy(
						AopProxyUtils.completeJdkProxyInterfaces(ClassUtils.resolveClassName(type, classLoader))));
		hints.reflection().registerType(CallKey.Root.class, MemberCategory.INVOKE_PUBLIC_METHODS);
	}

}
