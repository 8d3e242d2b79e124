package io.leaderelection.consumers.adapter;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CompositeBatchInterceptor;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.OffsetAndMetadataProvider;
import org.springframework.kafka.listener.RecordInterceptor;

/**
 * Counts a Kafka consumer's calls. The interceptors count all the records of a poll as
 * one, because a stopped container goes on through them.
 */
final class KafkaHooks {

	private KafkaHooks() {
	}

	static <K, V> CallsInFlight intercept(AbstractMessageListenerContainer<K, V> container) {
		Optional<RecordInterceptor<K, V>> ofRecords = Fields.read(container, AbstractMessageListenerContainer.class,
				"recordInterceptor");
		Optional<BatchInterceptor<K, V>> ofBatches = Fields.read(container, AbstractMessageListenerContainer.class,
				"batchInterceptor");
		if (ofRecords.orElse(null) instanceof Records<K, V> ours && ofBatches.orElse(null) instanceof Batches) {
			return ours.calls;
		}
		CallsInFlight calls = new CallsInFlight();
		ContainerProperties properties = container.getContainerProperties();
		FirstOffsets first = new FirstOffsets(properties);
		Records<K, V> hook = new Records<>(calls, first, ofRecords.orElse((record, consumer) -> record));
		container.setRecordInterceptor(hook);
		OffsetAndMetadataProvider own = Objects.requireNonNullElse(properties.getOffsetAndMetadataProvider(),
				(listener, offset) -> new OffsetAndMetadata(offset));
		properties.setOffsetAndMetadataProvider((listener, offset) -> own.provide(listener, hook.committable(offset)));
		container.setBatchInterceptor(new Batches<>(calls, first, ofBatches.orElse((records, consumer) -> records)));
		return calls;
	}

	static CallsInFlight advise(ContainerProperties container) {
		for (Advice advice : container.getAdviceChain()) {
			if (advice instanceof ListenerAdvice ours) {
				return ours.calls();
			}
		}
		ListenerAdvice ours = new ListenerAdvice(new CallsInFlight());
		container.setAdviceChain(
				Stream.concat(Stream.of(ours), Stream.of(container.getAdviceChain())).toArray(Advice[]::new));
		return ours.calls();
	}

	private static void enter(CallsInFlight calls) {
		if (!calls.enter()) {
			throw refuse(calls);
		}
	}

	/** Comes before the error handler, which may skip the record. */
	private static void checkNotCutShort(CallsInFlight calls) {
		if (calls.isCutShort()) {
			throw refuse(calls);
		}
	}

	private static Refusal refuse(CallsInFlight calls) {
		calls.leave();
		// An interrupt would keep the consumer from closing.
		Thread.interrupted();
		return new Refusal(calls);
	}

	/**
	 * An error ends the consumer and commits nothing. An exception would go to the error
	 * handler, which may skip the record, and a record that is left out is committed.
	 */
	private static final class Refusal extends Error {

		private static final long serialVersionUID = 1L;

		Refusal(CallsInFlight calls) {
			super(calls.refusal(), null, false, false);
		}

	}

	private static final class Records<K, V> extends CompositeRecordInterceptor<K, V> {

		private final CallsInFlight calls;

		/** The offset of the record that this consumer has begun and not ended. */
		private final ThreadLocal<@Nullable Long> unfinished = new ThreadLocal<>();

		private final FirstOffsets first;

		Records(CallsInFlight calls, FirstOffsets first, RecordInterceptor<K, V> own) {
			super(own);
			this.calls = calls;
			this.first = first;
		}

		@Override
		public void setupThreadState(Consumer<?, ?> consumer) {
			this.first.commit(consumer);
			super.setupThreadState(consumer);
		}

		@Override
		public @Nullable ConsumerRecord<K, V> intercept(ConsumerRecord<K, V> record, Consumer<K, V> consumer) {
			enter(this.calls);
			this.unfinished.set(record.offset());
			return super.intercept(record, consumer);
		}

		@Override
		public void success(ConsumerRecord<K, V> record, Consumer<K, V> consumer) {
			end();
			super.success(record, consumer);
		}

		@Override
		public void failure(ConsumerRecord<K, V> record, Exception failure, Consumer<K, V> consumer) {
			end();
			super.failure(record, failure, consumer);
		}

		private void end() {
			checkNotCutShort(this.calls);
			this.unfinished.remove();
		}

		/** A record is acknowledged as its listener returns, before any hook is asked. */
		long committable(long offset) {
			Long begun = this.unfinished.get();
			boolean refused = !this.calls.isInside() || this.calls.isCutShort();
			return (refused && begun != null && offset == begun + 1) ? begun : offset;
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			this.unfinished.remove();
			this.calls.leave();
			super.clearThreadState(consumer);
		}

	}

	private static final class Batches<K, V> extends CompositeBatchInterceptor<K, V> {

		private final CallsInFlight calls;

		private final FirstOffsets first;

		Batches(CallsInFlight calls, FirstOffsets first, BatchInterceptor<K, V> own) {
			super(own);
			this.calls = calls;
			this.first = first;
		}

		@Override
		public void setupThreadState(Consumer<?, ?> consumer) {
			this.first.commit(consumer);
			super.setupThreadState(consumer);
		}

		@Override
		public @Nullable ConsumerRecords<K, V> intercept(ConsumerRecords<K, V> records, Consumer<K, V> consumer) {
			enter(this.calls);
			return super.intercept(records, consumer);
		}

		@Override
		public void success(ConsumerRecords<K, V> records, Consumer<K, V> consumer) {
			checkNotCutShort(this.calls);
			super.success(records, consumer);
		}

		@Override
		public void failure(ConsumerRecords<K, V> records, Exception failure, Consumer<K, V> consumer) {
			checkNotCutShort(this.calls);
			super.failure(records, failure, consumer);
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			this.calls.leave();
			super.clearThreadState(consumer);
		}

	}

	private record ListenerAdvice(CallsInFlight calls) implements MethodInterceptor {

		private static final Set<String> DELIVERIES = Set.of("onMessage", "onShareRecord");

		@Override
		public @Nullable Object invoke(MethodInvocation call) throws Throwable {
			if (!DELIVERIES.contains(call.getMethod().getName())) {
				return call.proceed();
			}
			return CountedCall.<@Nullable Object, Throwable, Refusal>make(this.calls, () -> new Refusal(this.calls),
					call::proceed);
		}

	}

}
