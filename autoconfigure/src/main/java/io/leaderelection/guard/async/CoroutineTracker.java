package io.leaderelection.guard.async;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ClassUtils;

/**
 * Counts a coroutine and its children as work of a term until they have completed, which
 * can be long after they were cancelled. As an element of their context it hears whenever
 * one of them enters or leaves a thread. Loaded only where coroutines are.
 */
public final class CoroutineTracker extends AbstractCoroutineContextElement
		implements ThreadContextElement<Optional<WorkPermit>> {

	private final TermWork work;

	private final String name;

	private final Set<Job> running = ConcurrentHashMap.newKeySet();

	private final Map<WorkPermit, Thread> entered = new ConcurrentHashMap<>();

	/** The first to run. Only it is cancelled, so that NonCancellable blocks stay so. */
	private final AtomicReference<@Nullable Job> root = new AtomicReference<>();

	private CoroutineTracker(TermWork work, String name) {
		// A key of its own, so that a call inside another term replaces no tracker.
		super(new CoroutineContext.Key<CoroutineTracker>() {
		});
		this.work = work;
		this.name = name;
	}

	// An unconfined caller goes on in the thread that ends the call. If that were still
	// counted, a drain would admit the caller's next call, and the next.
	private static CoroutineTracker of(GuardedCall call) {
		CoroutineTracker tracker = new CoroutineTracker(call.work(), call.name());
		call.whenEnded(() -> tracker.entered.forEach((permit, thread) -> {
			if (thread.equals(Thread.currentThread())) {
				tracker.leave(permit);
			}
		}));
		return tracker;
	}

	/** Spring starts a suspending function in the context of its last argument. */
	public static Object[] trackArguments(Object[] arguments, GuardedCall call) {
		Object[] tracked = arguments.clone();
		Continuation<?> caller = (Continuation<?>) arguments[arguments.length - 1];
		tracked[tracked.length - 1] = new ContextOnly(caller.getContext().plus(of(call)));
		return tracked;
	}

	public static @Nullable Object trackIfFlow(@Nullable Object result, GuardedCall call) {
		return (result instanceof Flow<?> flow) ? FlowKt.flowOn(flow, of(call)) : result;
	}

	/**
	 * Runs a suspending function for the work that this thread is in, and returns when
	 * all that it started has completed. An interrupt cancels it.
	 */
	public static void runToEnd(Method function, Object target, Object[] arguments) throws InterruptedException {
		CoroutineTracker tracker = new CoroutineTracker(Objects.requireNonNull(TermWork.ofThisThread()),
				ClassUtils.getQualifiedMethodName(function) + "()");
		try {
			BuildersKt.runBlocking(tracker, (scope, continuation) -> {
				Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
				all[arguments.length] = continuation;
				return invoke(function, target, all);
			});
		}
		finally {
			// Neither an interrupted runBlocking nor Spring's proxy waits for a cancelled
			// one.
			Threads.await(tracker.running::isEmpty, Duration.ofNanos(Long.MAX_VALUE));
		}
	}

	/** Throws what the function throws, as a call from Kotlin would. */
	@SuppressWarnings("unchecked")
	private static <T extends Throwable> @Nullable Object invoke(Method function, Object target, Object[] arguments)
			throws T {
		try {
			return function.invoke(target, arguments);
		}
		catch (ReflectiveOperationException ex) {
			throw (T) Objects.requireNonNullElse(ex.getCause(), ex);
		}
	}

	@Override
	public Optional<WorkPermit> updateThreadContext(CoroutineContext context) {
		WorkPermit thread = this.work.adoptThisThread(this.name);
		if (thread != null) {
			this.entered.put(thread, Thread.currentThread());
		}
		Job job = context.get(Job.Key);
		if (job != null && this.running.add(job)) {
			count(job);
		}
		Job first = this.root.get();
		if (first != null && first.isCancelled()) {
			// What runs from now on is cleaning up.
			this.work.shieldThisThread();
		}
		return Optional.ofNullable(thread);
	}

	private void count(Job job) {
		boolean first = this.root.compareAndSet(null, job);
		WorkPermit permit = this.work.adopt(this.name, () -> {
			if (first) {
				job.cancel((CancellationException) null);
			}
		});
		job.invokeOnCompletion((cause) -> {
			if (permit != null) {
				permit.close();
			}
			this.running.remove(job);
			return Unit.INSTANCE;
		});
	}

	@Override
	public void restoreThreadContext(CoroutineContext context, Optional<WorkPermit> thread) {
		thread.ifPresent(this::leave);
	}

	private void leave(WorkPermit thread) {
		if (this.entered.remove(thread) != null) {
			thread.close();
		}
	}

	/** The proxy resumes the caller, with the result of the Mono that Spring makes. */
	private record ContextOnly(CoroutineContext getContext) implements Continuation<Object> {

		@Override
		public void resumeWith(Object result) {
			throw new IllegalStateException("Spring did not adapt the suspending function to a Mono");
		}

	}

}
