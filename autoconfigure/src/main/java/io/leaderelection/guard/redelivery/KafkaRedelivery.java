package io.leaderelection.guard.redelivery;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.guard.CallAdmission;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.KafkaException;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;

/**
 * Keeps a Kafka record whose listener was refused. An error handler or the processor of a
 * rollback would try a few times, and then commit past it.
 */
record KafkaRedelivery(KafkaFutures futures) implements Redelivery {

	private static final long PAUSE_MILLIS = 1000;

	@Override
	public boolean keepRefused(Object component) {
		if (!(component instanceof AbstractMessageListenerContainer<?, ?> container)) {
			return false;
		}
		wrapHandlers(container);
		Object listener = container.getContainerProperties().getMessageListener();
		while (listener instanceof DelegatingMessageListener<?> wrapper) {
			listener = wrapper.getDelegate();
		}
		if (listener instanceof MessagingMessageListenerAdapter<?, ?> adapter && adapter.isAsyncReplies()) {
			this.futures.keepRefused(container, adapter);
		}
		else {
			Handlers.bypassIn(listener);
		}
		return true;
	}

	@SuppressWarnings({ "deprecation", "removal", "unchecked", "NullAway" })
	private static void wrapHandlers(AbstractMessageListenerContainer<?, ?> container) {
		CommonErrorHandler handler = container.getCommonErrorHandler();
		// As the container itself chooses. A handler would keep a transaction from
		// rolling back.
		if (handler == null && container.getContainerProperties().getKafkaAwareTransactionManager() == null
				&& container.getContainerProperties().getTransactionManager() == null) {
			handler = new DefaultErrorHandler();
		}
		if (handler != null) {
			container
				.setCommonErrorHandler(Handlers.around(CommonErrorHandler.class, handler, KafkaRedelivery::handle));
		}
		container.setAfterRollbackProcessor(Handlers.around(AfterRollbackProcessor.class,
				container.getAfterRollbackProcessor(), KafkaRedelivery::handle));
	}

	private static @Nullable Object handle(MethodInvocation call) throws Throwable {
		Optional<Throwable> refusal = Handlers.argument(call, Throwable.class).filter(CallAdmission::isRefusal);
		if (refusal.isPresent()) {
			return keep(call, refusal.get());
		}
		if (call.getMethod().getName().startsWith("handleBatch")) {
			// A batch that failed by itself is tried again inside the handler.
			Object[] arguments = call.getArguments();
			Runnable listener = (Runnable) arguments[arguments.length - 1];
			arguments[arguments.length - 1] = (Runnable) () -> retry(listener);
		}
		try {
			return call.proceed();
		}
		catch (RefusedRetry ex) {
			return keep(call, ex);
		}
	}

	private static void retry(Runnable listener) {
		try {
			listener.run();
		}
		catch (RuntimeException ex) {
			if (CallAdmission.isRefusal(ex)) {
				throw new RefusedRetry(ex);
			}
			throw ex;
		}
	}

	private static @Nullable Object keep(MethodInvocation call, Throwable refusal) {
		if (call.getArguments()[0] instanceof Throwable && call.getArguments()[1] instanceof ConsumerRecord) {
			pause(call);
			// The container holds on to a record that was not handled.
			return false;
		}
		Consumer<?, ?> consumer = Handlers.argument(call, Consumer.class).orElseThrow();
		Map<TopicPartition, Long> firsts = new HashMap<>();
		Handlers.argument(call, Iterable.class).ifPresent((records) -> {
			for (Object each : records) {
				ConsumerRecord<?, ?> record = (ConsumerRecord<?, ?>) each;
				firsts.merge(new TopicPartition(record.topic(), record.partition()), record.offset(), Math::min);
			}
		});
		firsts.forEach(consumer::seek);
		pause(call);
		if (call.getThis() instanceof CommonErrorHandler) {
			// If it returned, the container would commit.
			throw new KafkaException("The record was refused, and is delivered again", refusal);
		}
		return null;
	}

	private static void pause(MethodInvocation call) {
		MessageListenerContainer container = Handlers.argument(call, MessageListenerContainer.class).orElseThrow();
		Threads.await(() -> !container.isRunning(), Duration.ofMillis(PAUSE_MILLIS));
	}

	/** An error, since the handler would count an exception as one more failure. */
	private static final class RefusedRetry extends Error {

		private static final long serialVersionUID = 1L;

		RefusedRetry(Throwable refusal) {
			super(refusal);
		}

	}

}
