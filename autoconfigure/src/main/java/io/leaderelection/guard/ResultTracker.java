package io.leaderelection.guard;

import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;

import io.leaderelection.guard.async.FutureTracker;
import io.leaderelection.guard.async.GuardedCall;
import io.leaderelection.guard.async.ServletResultTracker;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;

/**
 * Follows the work that a method's result stands for. It goes by the value, which can say
 * more than the declared type.
 */
public final class ResultTracker {

	public static final String REACTOR = "reactor.core.publisher.Flux";

	public static final String STREAMS = "org.reactivestreams.Publisher";

	public static final String WEB = "org.springframework.http.ResponseEntity";

	public static final String MVC = "org.springframework.web.servlet.DispatcherServlet";

	public static final String SERVLET = "jakarta.servlet.Servlet";

	public static final String COROUTINES = "kotlinx.coroutines.reactor.MonoKt";

	public static final boolean COROUTINES_PRESENT = isPresent(COROUTINES);

	static final boolean REACTOR_PRESENT = isPresent(REACTOR);

	private static final boolean STREAMS_PRESENT = isPresent(STREAMS);

	private static final boolean WEB_PRESENT = isPresent(WEB);

	static final boolean MVC_PRESENT = isPresent(MVC) && isPresent(SERVLET);

	private final CallAdmission admission;

	private final FutureTracker futures = new FutureTracker();

	ResultTracker(CallAdmission admission) {
		this.admission = admission;
	}

	private static boolean isPresent(String type) {
		return ClassUtils.isPresent(type, ResultTracker.class.getClassLoader());
	}

	/** A future has an adapter too, but it runs without being subscribed to. */
	public static @Nullable ReactiveAdapter reactiveAdapter(Class<?> returnType) {
		if (returnType.isPrimitive() || CompletionStage.class.isAssignableFrom(returnType)) {
			return null;
		}
		return ReactiveAdapterRegistry.getSharedInstance().getAdapter(returnType);
	}

	/** Without Reactor, Spring has no adapter for a plain {@code Publisher}. */
	public static boolean lacksReactor(Class<?> returnType) {
		return !REACTOR_PRESENT && (reactiveAdapter(returnType) != null
				|| (STREAMS_PRESENT && Publisher.class.isAssignableFrom(returnType)));
	}

	/** Returns what the caller gets in its place. */
	@Nullable Object follow(@Nullable Object result, GuardedMethod method, GuardedCall call) {
		if (result == null || !method.mayGoOn()) {
			return result;
		}
		return (WEB_PRESENT && result instanceof ResponseEntity)
				? mapBody(result, (body) -> follow(body, Object.class, method, call))
				: follow(result, method.resultType(), method, call);
	}

	private Object follow(Object value, Class<?> expected, GuardedMethod method, GuardedCall call) {
		if (FutureTracker.isFuture(value.getClass())) {
			return this.futures.follow(value, expected, call,
					MVC_PRESENT && call.isRequest() && ServletResultTracker.endWithRequestIfRead(call));
		}
		return guardIfPublisher(
				(MVC_PRESENT && call.isRequest()) ? ServletResultTracker.follow(value, expected, call) : value,
				expected, method, call);
	}

	/** For a {@code Mono} of an entity, whose body may be a publisher in turn. */
	@Nullable Object followItems(@Nullable Object publisher, GuardedMethod method, GuardedCall call) {
		return (WEB_PRESENT && call.isRequest())
				? GuardedPublisher.mapIfMono(publisher,
						(item) -> mapBody(item, (body) -> guardIfPublisher(body, Object.class, method, call)))
				: publisher;
	}

	// A subclass cannot be rebuilt. The constructors differ between Spring 6 and 7.
	private static Object mapBody(Object value, UnaryOperator<Object> mapper) {
		if (!(value instanceof ResponseEntity<?> entity) || entity.getBody() == null) {
			return value;
		}
		Object mapped = mapper.apply(entity.getBody());
		return (mapped == entity.getBody() || entity.getClass() != ResponseEntity.class) ? value
				: ResponseEntity.status(entity.getStatusCode()).headers(entity.getHeaders()).body(mapped);
	}

	private Object guardIfPublisher(Object value, Class<?> expected, GuardedMethod method, GuardedCall call) {
		ReactiveAdapter adapter = REACTOR_PRESENT ? reactiveAdapter(value.getClass()) : null;
		return (adapter != null && expected.isAssignableFrom(adapter.getReactiveType()))
				? GuardedPublisher.ofResult(this.admission, method, call.key(), adapter, value) : value;
	}

}
