package io.leaderelection.consumers.adapter;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

import io.leaderelection.election.concurrent.Threads;
import org.aopalliance.aop.Advice;

import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.context.ApplicationContext;

/**
 * A simple or a direct RabbitMQ listener container.
 */
record RabbitAdapter(AbstractMessageListenerContainer container) implements Adapter {

	@Override
	public CallsInFlight hook() {
		// With either, the shutdown time-out closes the channel under a slow message, and
		// the next leader gets that message again.
		this.container.setForceStop(false);
		this.container.setForceCloseChannel(false);
		if (this.container.getAcknowledgeMode() == AcknowledgeMode.NONE) {
			this.container.setAcknowledgeMode(AcknowledgeMode.AUTO);
			// A message that fails by itself still does not come back.
			this.container.setDefaultRequeueRejected(false);
		}
		if (this.container instanceof SimpleMessageListenerContainer simple && !simple.isConsumerBatchEnabled()) {
			// Or a refusal would also give back those before it, which are done.
			simple.setBatchSize(1);
		}
		RabbitHook hook = installedHook().orElseGet(this::installHook);
		hook.rearm();
		return hook.calls();
	}

	private Optional<RabbitHook> installedHook() {
		return Stream.of(adviceChain()).filter(RabbitHook.class::isInstance).map(RabbitHook.class::cast).findFirst();
	}

	private RabbitHook installHook() {
		RabbitHook hook = new RabbitHook(this.container);
		this.container.setAdviceChain(hook.around(adviceChain()));
		// It reads the chain again at the first start after a shutdown.
		this.container.shutdown();
		return hook;
	}

	private Advice[] adviceChain() {
		return this.<Advice[]>setting("adviceChain").orElseThrow();
	}

	private <T> Optional<T> setting(String name) {
		return Fields.read(this.container, AbstractMessageListenerContainer.class, name);
	}

	@Override
	public void stopTaking(CallsInFlight calls) {
		BooleanSupplier stopped = installedHook().orElseThrow().stopContainer();
		calls.awaitNone();
		// A direct container that never connected does not call back.
		Threads.await(stopped, Duration.ofMillis(this.<Long>setting("shutdownTimeout").orElseThrow()).plusSeconds(1));
	}

	@Override
	public boolean hasDied() {
		return !this.container.isRunning();
	}

	@Override
	public Optional<Objection> blindSpot() {
		return Optional.ofNullable(this.container.getMessageListener())
			.filter(MessageListener::isAsyncReplies)
			.map((listener) -> Unseen.ASYNC_RESULT);
	}

	@Override
	public Optional<Objection> flaw() {
		List<String> names = List.of(this.container.getQueueNames());
		return this.<ApplicationContext>setting("applicationContext")
			.stream()
			.flatMap(RabbitAdapter::declaredQueues)
			.filter((queue) -> names.contains(queue.getActualName()) && (queue.isAutoDelete() || queue.isExclusive()))
			.findFirst()
			.map((queue) -> new Objection("its queue " + queue.getActualName() + " does not outlive its consumer",
					"Give the queue a name, and make it neither exclusive nor auto-delete."));
	}

	private static Stream<Queue> declaredQueues(ApplicationContext beans) {
		return Stream.concat(beans.getBeanProvider(Queue.class).stream(),
				beans.getBeanProvider(Declarables.class)
					.stream()
					.flatMap((group) -> group.getDeclarablesByType(Queue.class).stream()));
	}

}
