package io.leaderelection.jobs;

import java.lang.reflect.Method;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/**
 * Finds out whether a call got past a ShedLock that is left on a job's method. ShedLock
 * returns in silence when it leaves a call out, so this sits behind all other advice.
 */
final class LockProbe implements MethodInterceptor {

	private static final String SHEDLOCK = "net.javacrumbs.shedlock.spring.annotation.SchedulerLock";

	private final String method;

	/** The job's thread, until its call has arrived. */
	private volatile @Nullable Thread awaited;

	LockProbe(Method method) {
		this.method = method.getName();
	}

	static boolean isLocked(Method method) {
		return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).isPresent(SHEDLOCK);
	}

	/** Is told of a call that this thread is about to make. */
	void expectCallTo(Object bean) {
		Advised innermost = null;
		for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
			innermost = proxy;
		}
		boolean probed = innermost != null && !innermost.isFrozen();
		if (innermost != null && probed && innermost.indexOf(this) < 0) {
			innermost.addAdvice(this);
		}
		this.awaited = probed ? Thread.currentThread() : null;
	}

	boolean wasLeftOut() {
		return this.awaited != null;
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		if (Thread.currentThread().equals(this.awaited) && invocation.getMethod().getName().equals(this.method)) {
			this.awaited = null;
		}
		return invocation.proceed();
	}

}
