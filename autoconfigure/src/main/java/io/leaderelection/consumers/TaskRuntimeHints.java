package io.leaderelection.consumers;

import java.util.List;

import io.leaderelection.ShardState;
import io.leaderelection.spi.TaskFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * What component tasks reach by reflection, through a proxy or as a service.
 */
final class TaskRuntimeHints implements RuntimeHintsRegistrar {

	private static final List<String> READ_OR_CALLED = List.of("kafka.listener.AbstractMessageListenerContainer",
			"kafka.retrytopic.DestinationTopic", "amqp.rabbit.listener.AbstractMessageListenerContainer",
			"jms.listener.AbstractJmsListeningContainer", "jms.listener.SimpleMessageListenerContainer",
			"integration.channel.AbstractExecutorChannel", "integration.channel.QueueChannel",
			"integration.channel.interceptor.WireTap", "integration.gateway.GatewayMessageHandler",
			"integration.transformer.ContentEnricher", "integration.scattergather.ScatterGatherHandler",
			"integration.filter.MessageFilter", "integration.handler.AbstractMessageProducingHandler",
			"integration.context.IntegrationObjectSupport", "integration.aggregator.AbstractCorrelatingMessageHandler",
			"integration.endpoint.AbstractPollingEndpoint",
			"integration.kafka.inbound.KafkaMessageDrivenChannelAdapter",
			"integration.amqp.inbound.AmqpInboundChannelAdapter", "integration.jms.JmsMessageDrivenEndpoint",
			"integration.jms.inbound.JmsMessageDrivenEndpoint", "cloud.stream.binder.DefaultBinding",
			"cloud.stream.binding.BindingService$LateBinding");

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		hints.resources().registerPattern("META-INF/services/" + TaskFactory.class.getName());
		hints.proxies().registerJdkProxy(ConfigurableListableBeanFactory.class);
		hints.reflection()
			.registerType(StandardTasks.class, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS)
			.registerType(ShardState.class, MemberCategory.DECLARED_FIELDS)
			.registerType(ConfigurableListableBeanFactory.class, MemberCategory.INVOKE_PUBLIC_METHODS);
		Listeners.REGISTRIES.forEach((type) -> hints.reflection()
			.registerTypeIfPresent(classLoader, type, MemberCategory.INVOKE_PUBLIC_METHODS));
		for (String type : READ_OR_CALLED) {
			hints.reflection()
				.registerTypeIfPresent(classLoader, "org.springframework." + type, MemberCategory.DECLARED_FIELDS,
						MemberCategory.INVOKE_PUBLIC_METHODS);
		}
	}

}
