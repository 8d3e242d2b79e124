package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;

import io.leaderelection.guard.origin.Origin;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.ApplicationListenerMethodAdapter;
import org.springframework.context.event.EventListener;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.StringUtils;

/**
 * Refuses an event as it is published, if its guarded listener would be refused later.
 * After a commit or on another thread, Spring would only log that, and the publisher
 * would report success.
 */
public final class EventCheck extends ApplicationListenerMethodAdapter {

	static final String TRANSACTIONAL = "org.springframework.transaction.event.TransactionalEventListener";

	private final AbstractApplicationContext context;

	private final String bean;

	private final Method method;

	private final CallAdmission admission;

	private EventCheck(AbstractApplicationContext context, String bean, Class<?> type, Method method,
			CallAdmission admission) {
		super(bean, type, method);
		this.context = context;
		this.bean = bean;
		this.method = method;
		this.admission = admission;
	}

	/** Does nothing unless the guarded method is a listener. */
	public static void addFor(AbstractApplicationContext context, String bean, Class<?> type, Method method,
			CallAdmission admission) {
		MergedAnnotations annotations = MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
		// Most transactions never call a listener for rollbacks.
		boolean rollbacks = annotations.get(TRANSACTIONAL)
			.getValue("phase")
			.filter((phase) -> phase.toString().equals("AFTER_ROLLBACK"))
			.isPresent();
		if (annotations.isPresent(EventListener.class) && !rollbacks) {
			context.addApplicationListener(new EventCheck(context, bean, type, method, admission));
		}
	}

	@Override
	public void onApplicationEvent(ApplicationEvent event) {
		Object[] arguments = resolveArguments(event);
		if (arguments != null && Origin.ofThisThread() == Origin.THIS_REPLICA && meetsCondition(event)) {
			Object exposed = this.context.getBean(this.bean);
			Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(exposed), exposed);
			if (this.admission.guards(this.method, target.getClass())) {
				this.admission.checkAhead(this.method, target, arguments,
						!Coverage.hasAnnotation(this.method, Async.class.getName()));
			}
		}
	}

	// Only Spring's own adapter for the method can evaluate it.
	private boolean meetsCondition(ApplicationEvent event) {
		return !StringUtils.hasText(getCondition()) || List.copyOf(this.context.getApplicationListeners())
			.stream()
			.anyMatch((listener) -> listener instanceof ApplicationListenerMethodAdapter real
					&& !(real instanceof EventCheck) && real.toString().equals(toString()) && real.shouldHandle(event));
	}

	/** Not the listener's own, by which an application may remove that. */
	@Override
	public String getListenerId() {
		return "leaderOnly:" + super.getListenerId();
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public boolean supportsAsyncExecution() {
		return false;
	}

}
