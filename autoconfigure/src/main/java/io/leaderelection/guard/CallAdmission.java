package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

import io.leaderelection.NotLeaderException;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.election.scope.WorkMonitor.Incident;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.leaderelection.election.scope.WorkMonitor.Run;
import io.leaderelection.guard.async.ReactorThreadTracker;
import io.leaderelection.guard.key.CallKey;
import io.leaderelection.guard.origin.Origin;
import io.leaderelection.guard.origin.ReactorOrigins;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds the term that a guarded call belongs to, and reports runs and skips. It takes
 * suppliers, since the guard is made before the election and the monitor.
 */
public final class CallAdmission {

	private final Supplier<Election> election;

	private final Supplier<WorkMonitor> monitor;

	private final KeyedWork shards;

	private final SingletonSupplier<StandardEvaluationContext> expressions;

	private final Map<MethodClassKey, GuardedMethod> methods = new ConcurrentHashMap<>();

	private final Map<MethodClassKey, Boolean> guardedHandlers = new ConcurrentHashMap<>();

	private final Map<NotLeaderException, Method> refused = Collections.synchronizedMap(new WeakHashMap<>());

	@SuppressWarnings("ThreadLocalUsage") // Each application has its own requests.
	private final ThreadLocal<@Nullable Predicate<@Nullable String>> expectedKey = new ThreadLocal<>();

	private volatile boolean reactorTracked;

	private volatile boolean inUse;

	/**
	 * Creates it.
	 * @param beans those that a key's expression can name
	 */
	public CallAdmission(Supplier<Election> election, Supplier<WorkMonitor> monitor, KeyedWork shards,
			BeanFactory beans) {
		this.election = election;
		this.monitor = monitor;
		this.shards = shards;
		this.expressions = SingletonSupplier.of(() -> CallKey.sharedContext(beans));
	}

	/** Says that the application has a guarded method. */
	public void beginUse() {
		if (ResultTracker.REACTOR_PRESENT) {
			ReactorOrigins.install();
		}
		this.inUse = true;
	}

	public boolean isInUse() {
		return this.inUse;
	}

	/** False for a framework's own controllers. */
	public boolean mayBeCalledBy(Class<?> controller) {
		return this.inUse && AnnotatedMethods.mayBeOn(controller);
	}

	public static boolean isRefusal(Throwable failure) {
		return refusalIn(failure).isPresent();
	}

	/** The innermost among its causes, which is that of the call that was refused. */
	public static Optional<NotLeaderException> refusalIn(Throwable failure) {
		NotLeaderException innermost = null;
		Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
		for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
			if (cause instanceof NotLeaderException refusal) {
				innermost = refusal;
			}
		}
		return Optional.ofNullable(innermost);
	}

	/** Whether a call with this key would run now. */
	public boolean admits(@Nullable String key) {
		TermWork work = work(key);
		return work != null && work.isOpen();
	}

	public boolean guards(Method handler, Class<?> controller) {
		return this.guardedHandlers.computeIfAbsent(new MethodClassKey(handler, controller),
				(key) -> Coverage.covers(AopUtils.getMostSpecificMethod(handler, controller), controller));
	}

	/**
	 * Lets a dispatcher refuse a request before it reads the body, and before
	 * {@code @Async} answers for a call that it has only queued. The proxy still makes
	 * the real check.
	 * @return the term in which the handler would run now, or null if that depends on its
	 * arguments
	 * @throws NotLeaderException if it would not run
	 */
	public @Nullable Term checkEarly(Method handler, Class<?> controller) {
		GuardedMethod method = describe(handler, controller);
		CallKey key = method.key();
		if (key != null && key.expression() != null) {
			return null;
		}
		String fixed = (key != null) ? key.fixed() : null;
		TermWork work = work(fixed);
		if (work != null && work.isOpen()) {
			return work.term();
		}
		countSkip(method);
		throw refuse(method, fixed, null, false);
	}

	/**
	 * Refuses a call now that would be refused later, where its caller could not hear of
	 * it.
	 * @param sameThread whether it will be made on this thread, which a drain still
	 * admits
	 */
	void checkAhead(Method called, Object target, @Nullable Object[] arguments, boolean sameThread) {
		GuardedMethod method = describe(called, target.getClass());
		if (method.broadcast() || Origin.ofThisThread() == Origin.EVERY_REPLICA) {
			return;
		}
		String key = keyOf(method, target, arguments);
		TermWork work = work(key);
		if (work == null || !(work.isOpen() || (sameThread && work.termOfThisThread().isPresent()))) {
			countSkip(method);
			throw refuse(method, key, null, false);
		}
	}

	/**
	 * Has the next handler that this thread calls refused, unless its key passes a test.
	 * @param test null to end that
	 */
	public void expectKey(@Nullable Predicate<@Nullable String> test) {
		this.expectedKey.set(test);
	}

	/**
	 * As {@link #expectKey}, for a handler that may be called on any thread.
	 * @param target with the arguments, needed only if the key depends on them
	 * @throws NotLeaderException if the key fails the test
	 */
	public void checkKey(Method handler, Class<?> controller, @Nullable Object target, @Nullable Object[] arguments,
			Predicate<@Nullable String> test) {
		GuardedMethod method = describe(handler, controller);
		checkKey(method, keyOf(method, target, arguments), test);
	}

	private void checkKey(GuardedMethod method, @Nullable String key, Predicate<@Nullable String> test) {
		if (!test.test(key)) {
			throw refuse(method, key, null, false);
		}
	}

	/**
	 * Whether a handler was itself refused before it ran. The refusal of anything else
	 * that its request called proves nothing about the handler.
	 */
	public boolean neverAdmitted(Method handler, Class<?> controller, NotLeaderException refusal) {
		return guards(handler, controller) && !refusal.workStarted()
				&& describe(handler, controller).code().equals(this.refused.get(refusal));
	}

	/** As {@link GuardedMethod#refusal}, and remembers whose it is. */
	NotLeaderException refuse(GuardedMethod method, @Nullable String key, @Nullable Throwable earlier,
			boolean started) {
		NotLeaderException refusal = method.refusal(key, earlier, started);
		this.refused.put(refusal, method.code());
		return refusal;
	}

	GuardedMethod describe(Method method, Class<?> targetClass) {
		return this.methods.computeIfAbsent(new MethodClassKey(method, targetClass),
				(key) -> GuardedMethod.of(method, targetClass));
	}

	/** Null for the leader's own work. */
	@Nullable String keyOf(GuardedMethod method, MethodInvocation call) {
		return keyOf(method, call.getThis(), call.getArguments());
	}

	private @Nullable String keyOf(GuardedMethod method, @Nullable Object target, @Nullable Object[] arguments) {
		CallKey declared = method.key();
		String key = (declared != null) ? declared.of(target, arguments, this.expressions.obtain()) : null;
		Predicate<@Nullable String> test = method.callers().isRequest() ? this.expectedKey.get() : null;
		if (test != null) {
			this.expectedKey.remove();
			checkKey(method, key, test);
		}
		return key;
	}

	@Nullable TermWork work(@Nullable String key) {
		return (key != null) ? this.shards.workOf(key) : this.election.get().work();
	}

	void trackReactorThreads() {
		if (!this.reactorTracked) {
			ReactorThreadTracker.install();
			this.reactorTracked = true;
		}
	}

	Run start(GuardedMethod method) {
		return this.monitor.get().start(Kind.CALL, method.shortName());
	}

	void countSkip(GuardedMethod method) {
		this.monitor.get().count(Incident.SKIP, Kind.CALL, method.shortName());
	}

}
