package io.leaderelection.consumers.adapter;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.integration.aggregator.AbstractCorrelatingMessageHandler;
import org.springframework.integration.channel.AbstractExecutorChannel;
import org.springframework.integration.channel.ExecutorChannel;
import org.springframework.integration.channel.PartitionedChannel;
import org.springframework.integration.channel.PublishSubscribeChannel;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.channel.ReactiveStreamsSubscribableChannel;
import org.springframework.integration.channel.interceptor.WireTap;
import org.springframework.integration.context.IntegrationObjectSupport;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.endpoint.IntegrationConsumer;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.integration.endpoint.SourcePollingChannelAdapter;
import org.springframework.integration.gateway.MessagingGatewaySupport;
import org.springframework.integration.handler.AbstractMessageProducingHandler;
import org.springframework.integration.handler.DelayHandler;
import org.springframework.integration.handler.MessageHandlerChain;
import org.springframework.integration.router.RecipientListRouter;
import org.springframework.integration.store.MessageGroupQueue;
import org.springframework.integration.support.management.MappingMessageRouterManagement;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.PollableChannel;
import org.springframework.messaging.support.InterceptableChannel;

/**
 * Follows an endpoint's messages through the channels and handlers that they can reach on
 * its thread, and finds where they would leave that thread.
 */
final class Downstream {

	/**
	 * The fields by which wire taps, gateways, enrichers and filters send to the side.
	 */
	private static final Pattern SIDE_CHANNEL = Pattern.compile("(channel|(request|scatter|discard)Channel)(Name)?");

	private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

	private final List<Adapter> handOffs = new ArrayList<>();

	private final @Nullable BeanFactory beans;

	private Downstream(AbstractEndpoint first) {
		this.beans = Fields.<BeanFactory>read(first, IntegrationObjectSupport.class, "beanFactory").orElse(null);
	}

	static List<Adapter> handOffsAfter(AbstractEndpoint endpoint) {
		Downstream downstream = new Downstream(endpoint);
		if (endpoint instanceof MessageProducerSupport producer) {
			downstream.channel(producer.getOutputChannel());
		}
		else if (endpoint instanceof SourcePollingChannelAdapter poller) {
			downstream.channel(poller.getOutputChannel());
		}
		else if (endpoint instanceof MessagingGatewaySupport gateway) {
			downstream.channel(gateway.getRequestChannel());
		}
		else if (endpoint instanceof IntegrationConsumer consumer) {
			downstream.consumer(consumer);
		}
		return downstream.handOffs;
	}

	static List<Adapter> handOffs(@Nullable Object channel) {
		boolean handsOff = channel instanceof ExecutorChannel || channel instanceof PartitionedChannel
				|| channel instanceof ReactiveStreamsSubscribableChannel || (channel instanceof PublishSubscribeChannel
						&& Fields.read(channel, AbstractExecutorChannel.class, "executor").isPresent());
		return handsOff ? List.of(handOff(channel)) : List.of();
	}

	private static Adapter handOff(@Nullable Object channel) {
		return new Unseen("its channel " + channel + " hands messages to other threads",
				"Use a direct channel, and no reactive function.");
	}

	private void channel(@Nullable MessageChannel channel) {
		if (channel == null || this.beans == null || !this.seen.add(channel)) {
			return;
		}
		boolean queuesInMemory = channel instanceof QueueChannel
				&& !(Fields.read(channel, QueueChannel.class, "queue").orElse(null) instanceof MessageGroupQueue);
		this.handOffs.addAll(queuesInMemory ? List.of(handOff(channel)) : handOffs(channel));
		if (channel instanceof InterceptableChannel tapped) {
			tapped.getInterceptors().stream().filter(WireTap.class::isInstance).forEach(this::sideChannels);
		}
		// Whoever polls a stored queue does work of its own.
		if (!(channel instanceof PollableChannel) && this.beans instanceof ListableBeanFactory all) {
			all.getBeansOfType(IntegrationConsumer.class, false, false)
				.values()
				.stream()
				.filter((consumer) -> channel.equals(consumer.getInputChannel()))
				.forEach(this::consumer);
		}
	}

	private void consumer(IntegrationConsumer consumer) {
		handler(consumer.getHandler());
		channel(consumer.getOutputChannel());
	}

	private void handler(Object handler) {
		if (handler instanceof DelayHandler) {
			this.handOffs
				.add(new Unseen("its delayer " + handler + " sends messages on from a timer", "Remove the delayer."));
		}
		if (handler instanceof AbstractCorrelatingMessageHandler
				&& Fields.read(handler, AbstractCorrelatingMessageHandler.class, "groupTimeoutExpression")
					.isPresent()) {
			this.handOffs.add(new Unseen("its aggregator " + handler + " releases groups from a timer",
					"Remove the group's timeout."));
		}
		if (handler instanceof AbstractMessageProducingHandler
				&& Fields.<Boolean>read(handler, AbstractMessageProducingHandler.class, "async").orElseThrow()) {
			this.handOffs
				.add(new Unseen("its handler " + handler + " replies from another thread", "Turn its async off."));
		}
		if (handler instanceof MessageHandlerChain chain) {
			chain.getHandlers().forEach(this::handler);
		}
		if (handler instanceof IntegrationObjectSupport) {
			sideChannels(handler);
		}
		if (handler instanceof RecipientListRouter router) {
			router.getRecipients().forEach((recipient) -> channel(recipient.getChannel()));
		}
		if (handler instanceof MappingMessageRouterManagement router) {
			routes(router);
		}
	}

	private void sideChannels(Object sender) {
		for (Object side : Fields.named(sender, SIDE_CHANNEL)) {
			if (side instanceof MessageChannel channel) {
				channel(channel);
			}
			else if (side instanceof String name) {
				channelNamed(name).ifPresent(this::channel);
			}
		}
	}

	private void routes(MappingMessageRouterManagement router) {
		List<Optional<MessageChannel>> mapped = router.getChannelMappings()
			.values()
			.stream()
			.map(this::channelNamed)
			.toList();
		mapped.forEach((channel) -> channel.ifPresent(this::channel));
		if (mapped.stream().noneMatch(Optional::isPresent) && this.beans instanceof ListableBeanFactory all) {
			int known = this.handOffs.size();
			all.getBeansOfType(MessageChannel.class, false, false).values().forEach(this::channel);
			if (this.handOffs.size() > known) {
				// First, since the others would not say how they are reached.
				this.handOffs.add(known,
						new Unseen("its router " + router + " can name any channel, and some lead to other threads",
								"Give the router a mapping for each of its channels."));
			}
		}
	}

	private Optional<MessageChannel> channelNamed(String name) {
		return (this.beans != null && this.beans.containsBean(name)
				&& this.beans.getBean(name) instanceof MessageChannel channel) ? Optional.of(channel)
						: Optional.empty();
	}

}
