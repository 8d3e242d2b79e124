package io.leaderelection.jobs;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.leaderelection.Term;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.guard.async.CoroutineTracker;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.JobCode;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.util.ReflectionUtils;

/**
 * Calls a scheduled method through its bean's proxy. It cannot be made for a method whose
 * return would not be the end of its work.
 */
final class BeanMethod implements JobCode {

	private final String beanName;

	private final Supplier<Object> bean;

	private final Method method;

	private final @Nullable LockProbe lock;

	BeanMethod(String beanName, Supplier<Object> bean, Class<?> type, Method method) {
		this.beanName = beanName;
		this.bean = bean;
		this.method = method;
		this.lock = LockProbe.isLocked(method) ? new LockProbe(method) : null;
		checkThatItsEndShows(type);
		checkThatItCanBeCalled();
	}

	private void checkThatItsEndShows(Class<?> type) {
		Class<?> result = new MethodParameter(this.method, -1).getParameterType();
		if (KotlinDetector.isSuspendingFunction(this.method) && !KotlinDetector.isKotlinReflectPresent()) {
			throw refuse("the result of a suspending function cannot be checked",
					"Add org.jetbrains.kotlin:kotlin-reflect.");
		}
		if (mayBeAsynchronous(result)) {
			throw refuse("the work behind its " + result.getSimpleName() + " may outlast the call",
					"Wait for the result inside the method, and return void.");
		}
		if (AnnotatedElementUtils.hasAnnotation(this.method, Async.class)
				|| AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
			throw refuse("with @Async, its work would outlast the call",
					"Remove @Async. Each job has a thread of its own.");
		}
	}

	private static boolean mayBeAsynchronous(Class<?> result) {
		return !result.isPrimitive() && (result.isAssignableFrom(CompletableFuture.class)
				|| Stream.of(Future.class, CompletionStage.class, Flow.Publisher.class)
					.anyMatch((later) -> later.isAssignableFrom(result))
				|| ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null);
	}

	private void checkThatItCanBeCalled() {
		if (AnnotatedElementUtils.hasAnnotation(this.method, Scheduled.class)
				|| AnnotatedElementUtils.hasAnnotation(this.method, Schedules.class)) {
			throw refuse("@Scheduled would run it as well", "Remove @Scheduled.");
		}
		List<Class<?>> parameters = parameters();
		if (Stream.of(Instant.class, Term.class).filter(parameters::contains).count() != parameters.size()) {
			throw refuse("it takes " + parameters.stream().map(Class::getSimpleName).toList(),
					"Take nothing, or the due time as an Instant, or the Term, or both.");
		}
		Object exposed = this.bean.get();
		int modifiers = this.method.getModifiers()
				& (Modifier.STATIC | (AopUtils.isCglibProxy(exposed) ? Modifier.PRIVATE | Modifier.FINAL : 0));
		if (modifiers != 0) {
			throw refuse("it is " + Modifier.toString(modifiers),
					"Make the method one that a subclass can override. In Kotlin, make it open.");
		}
		try {
			AopUtils.selectInvocableMethod(this.method, exposed.getClass());
		}
		catch (IllegalStateException ex) {
			throw refuse("the bean's proxy does not have that method",
					"Declare it in one of the bean's interfaces, or set spring.aop.proxy-target-class=true.");
		}
	}

	/** Without the continuation that Kotlin adds to a suspending function's. */
	private List<Class<?>> parameters() {
		List<Class<?>> all = List.of(this.method.getParameterTypes());
		return KotlinDetector.isSuspendingFunction(this.method) ? all.subList(0, all.size() - 1) : all;
	}

	@Override
	public void run(Attempt attempt, Term term) throws Throwable {
		Object exposed = this.bean.get();
		Method invocable = AopUtils.selectInvocableMethod(this.method, exposed.getClass());
		ReflectionUtils.makeAccessible(invocable);
		Object[] arguments = parameters().stream().map((type) -> (type == Term.class) ? term : attempt.due()).toArray();
		if (this.lock != null) {
			this.lock.expectCallTo(exposed);
		}
		if (KotlinDetector.isSuspendingFunction(this.method)) {
			CoroutineTracker.runToEnd(invocable, exposed, arguments);
			return;
		}
		try {
			invocable.invoke(exposed, arguments);
		}
		catch (InvocationTargetException ex) {
			throw Objects.requireNonNullElse(ex.getCause(), ex);
		}
	}

	/** Whether ShedLock kept the latest call from the method. */
	boolean wasLeftOut() {
		return this.lock != null && this.lock.wasLeftOut();
	}

	UnschedulableMethodException refuse(String reason, String remedy) {
		return new UnschedulableMethodException(this.beanName, this.method, reason, remedy);
	}

	@Override
	public String toString() {
		return AnnotatedMethods.describe(this.beanName, this.method);
	}

}
