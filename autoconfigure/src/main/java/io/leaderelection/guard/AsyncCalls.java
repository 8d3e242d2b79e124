package io.leaderelection.guard;

import java.util.Objects;

import io.leaderelection.guard.origin.Origin;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Puts advice on both sides of {@code @Async}. It refuses a guarded call while its caller
 * can still hear of that, and carries the origin of any other to the executor's thread.
 */
public final class AsyncCalls implements BeanPostProcessor {

	private static final String ORIGIN = Origin.class.getName();

	private final CallAdmission admission;

	public AsyncCalls(CallAdmission admission) {
		this.admission = admission;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (bean instanceof Advised proxy && !proxy.isFrozen()) {
			Advisor[] advisors = proxy.getAdvisors();
			for (int i = 0; i < advisors.length; i++) {
				if (advisors[i].getAdvice() instanceof Before) {
					break;
				}
				if (advisors[i] instanceof PointcutAdvisor async
						&& async.getAdvice() instanceof AsyncExecutionInterceptor) {
					proxy.addAdvisor(i + 1,
							new DefaultPointcutAdvisor(async.getPointcut(), (MethodInterceptor) AsyncCalls::arrive));
					proxy.addAdvisor(i, new DefaultPointcutAdvisor(async.getPointcut(), new Before(this.admission)));
					break;
				}
			}
		}
		return bean;
	}

	private static @Nullable Object arrive(MethodInvocation call) throws Throwable {
		Origin origin = (Origin) Objects.requireNonNull(((ProxyMethodInvocation) call).getUserAttribute(ORIGIN));
		try (Origin.Visit ignored = origin.enter()) {
			return call.proceed();
		}
	}

	private record Before(CallAdmission admission) implements MethodInterceptor {

		@Override
		public @Nullable Object invoke(MethodInvocation call) throws Throwable {
			Object target = call.getThis();
			if (target != null && this.admission.guards(call.getMethod(), target.getClass())) {
				this.admission.checkAhead(call.getMethod(), target, call.getArguments(), false);
			}
			((ProxyMethodInvocation) call).setUserAttribute(ORIGIN, Origin.ofThisThread());
			return call.proceed();
		}

	}

}
