package io.leaderelection.guard.redelivery;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import io.leaderelection.guard.CallAdmission;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Address;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.DirectFieldAccessor;

/**
 * Requeues a RabbitMQ message whose listener was refused, whatever becomes of bad ones.
 */
final class RabbitRedelivery implements Redelivery {

	private static final String REFUSAL = RabbitRedelivery.class.getName();

	@Override
	public boolean keepRefused(Object component) {

		if (!(component instanceof AbstractMessageListenerContainer container)) {
			return false;
		}
		// The broker allows no acknowledgements for direct replies.
		if (container.getAcknowledgeMode() == AcknowledgeMode.NONE
				&& !List.of(container.getQueueNames()).contains(Address.AMQ_RABBITMQ_REPLY_TO)) {
			container.setAcknowledgeMode(AcknowledgeMode.AUTO);
			// A message that fails by itself still does not come back.
			container.setDefaultRequeueRejected(false);
		}
		List<Advice> chain = new ArrayList<>(List.of((MethodInterceptor) RabbitRedelivery::requeue));
		for (Advice own : (Advice[]) Objects
			.requireNonNull(new DirectFieldAccessor(container).getPropertyValue("adviceChain"))) {
			// By name, since Spring AMQP 3 and 4 take these from different libraries.
			chain.addAll(own.getClass().getName().contains("RetryOperationsInterceptor") ? List
				.of((MethodInterceptor) RabbitRedelivery::reveal, own, (MethodInterceptor) RabbitRedelivery::hide)
					: List.of(own));
		}
		container.setAdviceChain(chain.toArray(Advice[]::new));
		Handlers.bypassIn(container);
		MessageListener listener = container.getMessageListener();
		if (listener != null && listener.isAsyncReplies()) {
			// A future's failure passes no advice.
			Handlers.divertIn(listener, (refusal) -> {
				throw new ImmediateRequeueAmqpException(refusal);
			});
		}
		else {
			Handlers.bypassIn(listener);
		}
		if (!container.isRunning()) {
			// It reads the chain again at the first start after a shutdown.
			container.shutdown();
		}
		return true;
	}

	private static @Nullable Object requeue(MethodInvocation call) throws Throwable {
		try {
			return call.proceed();
		}
		catch (RuntimeException ex) {
			throw CallAdmission.isRefusal(ex) ? new ImmediateRequeueAmqpException(ex) : ex;
		}
	}

	// A retry would hand the message to its recoverer.
	private static @Nullable Object hide(MethodInvocation call) throws Throwable {
		try {
			return call.proceed();
		}
		catch (RuntimeException ex) {
			if (!CallAdmission.isRefusal(ex)) {
				throw ex;
			}
			((ProxyMethodInvocation) call).setUserAttribute(REFUSAL, ex);
			return null;
		}
	}

	private static @Nullable Object reveal(MethodInvocation call) throws Throwable {
		// Clones share only a map of attributes that exists already.
		((ProxyMethodInvocation) call).setUserAttribute(REFUSAL, false);
		Object result = call.proceed();
		if (((ProxyMethodInvocation) call).getUserAttribute(REFUSAL) instanceof RuntimeException refusal) {
			throw refusal;
		}
		return result;
	}

}
