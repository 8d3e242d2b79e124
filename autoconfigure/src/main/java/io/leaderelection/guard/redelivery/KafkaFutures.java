package io.leaderelection.guard.redelivery;

import java.util.List;
import java.util.Objects;

import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.scan.BeanScan;
import io.leaderelection.election.support.MisconfigurationException;
import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.origin.Services;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.listener.adapter.HandlerAdapter;

/**
 * Has a Kafka listener that returns a future hold its refused records. If its container
 * could not fetch them again, such a listener may use no guarded bean.
 */
record KafkaFutures(ConfigurableListableBeanFactory beans, CallAdmission admission) {

	void keepRefused(MessageListenerContainer container, Object adapter) {
		String flaw = flawOf(container.getContainerProperties());
		if (flaw == null) {
			Handlers.divertIn(adapter, new HeldRecords(container, this.admission)::hold);
			return;
		}
		Handlers.bypassIn(adapter);
		Object listener = ((HandlerAdapter) Objects
			.requireNonNull(new DirectFieldAccessor(adapter).getPropertyValue("handlerMethod"))).getBean();
		if (usesGuard(listener)) {
			throw new MisconfigurationException("The Kafka listener of "
					+ AopProxyUtils.ultimateTargetClass(listener).getName()
					+ " ends after it returns, and uses a bean with @LeaderOnly. It would lose a refused record, since "
					+ flaw + ".",
					"Have it wait for its work, in place of returning a future or a Mono, or suspending.");
		}
	}

	private static @Nullable String flawOf(ContainerProperties container) {
		if (container.getTopicPartitions() != null) {
			return "its partitions are assigned, so a restart need not resume at that record";
		}
		// As the container itself decides.
		boolean waits = container.isAsyncAcks()
				|| (container.getMessageListener() instanceof AsyncRepliesAware replies && replies.isAsyncReplies());
		return waits ? null : "it is acknowledged before that, as Spring Kafka 3 does behind a filter or retry topics";
	}

	private boolean usesGuard(Object listener) {
		List<String> names = List.of(this.beans.getBeanNamesForType(listener.getClass(), true, false));
		AnnotatedMethods refusing = new AnnotatedMethods(
				(method, type) -> Coverage.covers(method, type) && !Coverage.isBroadcast(method, type));
		// What an object that is no bean uses is unknown.
		return names.isEmpty() || Services.reachedFrom(names, this.beans, BeanScan.typesIn(this.beans))
			.stream()
			.anyMatch((type) -> !refusing.of(type).isEmpty());
	}

}
