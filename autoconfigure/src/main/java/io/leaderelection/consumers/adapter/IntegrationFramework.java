package io.leaderelection.consumers.adapter;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.beans.factory.FactoryBean;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.integration.channel.ReactiveStreamsSubscribableChannel;
import org.springframework.integration.config.ConsumerEndpointFactoryBean;
import org.springframework.integration.config.SourcePollingChannelAdapterFactoryBean;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.endpoint.AbstractPollingEndpoint;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.util.function.ThrowingSupplier;

/**
 * Spring Integration's endpoints and flows.
 */
final class IntegrationFramework implements Framework {

	private static final String LEAD_THE_SENDER = "Make what sends to it the task.";

	@Override
	public List<Adapter> adapters(Object component) {
		if (component instanceof IntegrationFlow flow) {
			return ofFlow(flow);
		}
		if (component instanceof ConsumerEndpointFactoryBean
				|| component instanceof SourcePollingChannelAdapterFactoryBean) {
			return adapters(ThrowingSupplier.of(((FactoryBean<?>) component)::getObject).get());
		}
		if (!(component instanceof AbstractEndpoint endpoint)) {
			return List.of();
		}
		List<Adapter> adapters = new ArrayList<>(ofEndpoint(endpoint));
		if (adapters.isEmpty()) {
			adapters
				.add(new Unseen("the calls of its Spring Integration endpoint are made by others", LEAD_THE_SENDER));
		}
		adapters.addAll(Downstream.handOffsAfter(endpoint));
		return adapters;
	}

	// The flow's other endpoints stay subscribed until these have drained, or the message
	// in progress would find nobody to take it.
	private List<Adapter> ofFlow(IntegrationFlow flow) {
		List<Adapter> adapters = new ArrayList<>();
		for (Object part : parts(flow)) {
			if (part instanceof AbstractEndpoint endpoint) {
				adapters.addAll(ofEndpoint(endpoint));
			}
		}
		if (adapters.isEmpty()) {
			adapters.add(new Unseen("the calls of its Spring Integration flow are made by others", LEAD_THE_SENDER));
		}
		flow.getIntegrationComponents().keySet().forEach((part) -> adapters.addAll(Downstream.handOffs(part)));
		for (Object part : parts(flow)) {
			if (part instanceof AbstractEndpoint endpoint) {
				adapters.addAll(Downstream.handOffsAfter(endpoint));
			}
		}
		return adapters;
	}

	private static List<Adapter> ofEndpoint(AbstractEndpoint endpoint) {
		if (endpoint instanceof AbstractPollingEndpoint poller) {
			return List.of(new PollerAdapter(poller));
		}
		// Only its container can refuse a message without losing it.
		List<Adapter> containers = Fields.ofType(endpoint, Lifecycle.class)
			.stream()
			.filter((field) -> !(field instanceof AbstractEndpoint))
			.flatMap((field) -> Frameworks.adapters(field).stream())
			.toList();
		if (!(endpoint instanceof MessageProducerSupport producer)
				|| producer.getOutputChannel() instanceof ReactiveStreamsSubscribableChannel) {
			return containers;
		}
		return containers.isEmpty() ? List.of(new ProducerAdapter(producer))
				: Stream.concat(containers.stream(), Stream.of(new EndpointRetries(producer))).toList();
	}

	@Override
	public List<Object> parts(Object bean) {
		if (!(bean instanceof IntegrationFlow flow)) {
			return List.of();
		}
		return flow.getIntegrationComponents()
			.keySet()
			.stream()
			.filter(SmartLifecycle.class::isInstance)
			.flatMap(IntegrationFramework::withProduct)
			.toList();
	}

	// A flow lists its endpoints' factories.
	private static Stream<Object> withProduct(Object part) {
		return (part instanceof FactoryBean<?> factory) ? Stream.of(part, ThrowingSupplier.of(factory::getObject).get())
				: Stream.of(part);
	}

}
