package io.leaderelection.consumers.adapter;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;

/**
 * Counts a RabbitMQ container's calls, and requeues the messages that it refuses.
 */
final class RabbitHook implements MethodInterceptor {

	private final CallsInFlight calls = new CallsInFlight();

	private final AbstractMessageListenerContainer container;

	private @Nullable CompletableFuture<Boolean> stopped;

	RabbitHook(AbstractMessageListenerContainer container) {
		this.container = container;
	}

	CallsInFlight calls() {
		return this.calls;
	}

	/**
	 * Goes first, so that no advice has the last word on a refusal, and last, so that
	 * none calls the listener again.
	 */
	Advice[] around(Advice[] own) {
		List<Advice> chain = new ArrayList<>(List.of(this));
		for (Advice advice : own) {
			chain.add(advice);
			// By name, since Spring AMQP 3 and 4 take these from different libraries.
			if (advice.getClass().getName().contains("RetryOperationsInterceptor")) {
				chain.add((MethodInterceptor) this::hideRefusal);
			}
			chain.add(this);
		}
		return chain.toArray(Advice[]::new);
	}

	// A retry would wait, and then hand the message to its recoverer as a bad one. The
	// refusal is thrown again just outside it.
	private @Nullable Object hideRefusal(MethodInvocation call) throws Throwable {
		try {
			return call.proceed();
		}
		catch (RuntimeException ex) {
			if (this.calls.isCutShort()) {
				return null;
			}
			throw ex;
		}
	}

	@Override
	public @Nullable Object invoke(MethodInvocation call) throws Throwable {
		return CountedCall.<@Nullable Object, Throwable, RuntimeException>make(this.calls, this::refuse, call::proceed);
	}

	private RuntimeException refuse() {
		// A stopped container asks no error handler, and does not fetch the message
		// again.
		stopContainer();
		return new ImmediateRequeueAmqpException(this.calls.refusal());
	}

	/** Called before each start. */
	synchronized void rearm() {
		this.stopped = null;
	}

	/**
	 * Stops it once for each start. A stop without a callback would go on through the
	 * prefetched messages.
	 * @return whether the stop has ended
	 */
	synchronized BooleanSupplier stopContainer() {
		if (this.stopped != null) {
			return this.stopped::isDone;
		}
		CompletableFuture<Boolean> done = new CompletableFuture<>();
		this.stopped = done;
		this.container.stop(() -> done.complete(true));
		return done::isDone;
	}

}
