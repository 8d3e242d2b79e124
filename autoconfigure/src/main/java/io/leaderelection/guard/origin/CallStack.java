package io.leaderelection.guard.origin;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

import io.leaderelection.election.scan.AnnotatedMethods;

import org.springframework.util.ClassUtils;

/**
 * Reads a call's origin from the classes on its stack, the innermost first. Frameworks
 * are named, as any may be absent.
 */
record CallStack(List<Class<?>> classes) {

	private static final String TIMER = "org.springframework.scheduling.support.ScheduledMethodRunnable";

	/** What calls the application with a request or a message. */
	private static final List<String> DELIVERERS = List.of("jakarta.servlet.",
			"org.apache.catalina.core.StandardWrapperValve", "org.apache.tomcat.websocket.",
			"org.springframework.web.servlet.", "org.springframework.web.filter.",
			"org.springframework.web.context.request.async.", "org.springframework.web.server.",
			"org.springframework.web.reactive.result.", "org.springframework.web.reactive.function.server.",
			"org.springframework.web.socket.", "org.springframework.graphql.", "io.grpc.stub.ServerCalls",
			"org.springframework.messaging.handler.", "org.springframework.kafka.listener.",
			"org.springframework.jms.listener.", "org.springframework.amqp.rabbit.listener.",
			"org.springframework.pulsar.listener.", "org.springframework.data.redis.stream.",
			"io.awspring.cloud.sqs.listener.", "org.springframework.integration.handler.",
			"org.springframework.integration.channel.");

	private static final List<String> THREAD_POOLS = List.of("java.", "jdk.", "kotlin.", "kotlinx.", "reactor.",
			"io.netty.", "io.micrometer.", "org.springframework.core.", "org.springframework.security.concurrent.");

	private static final List<String> OWN_TIMERS = List.of("java.util.concurrent.ScheduledThreadPoolExecutor",
			"java.util.TimerThread");

	private static final Pattern STAGE_WITH_RESULT = Pattern
		.compile("java\\.util\\.concurrent\\.CompletableFuture\\$(AsyncSupply|Uni|Bi).*");

	static CallStack ofThisThread() {
		// Only its hidden class tells who wrote a method reference.
		return new CallStack(StackWalker
			.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES))
			.walk((frames) -> frames.<Class<?>>map(StackWalker.StackFrame::getDeclaringClass).toList()));
	}

	/** A message that a timer sends through its own channel is sent on every replica. */
	boolean delivers() {
		boolean delivers = false;
		for (Class<?> type : this.classes) {
			if (type.getName().equals(TIMER)) {
				return false;
			}
			delivers = delivers || isIn(DELIVERERS, type);
		}
		return delivers;
	}

	/**
	 * Judges a task on an executor that carries no origin. It serves a delivery if a
	 * receiver wrote it, or if it is a future's stage with a result, which no loop has.
	 * So does a service's, unless there is a loop that a refusal would end.
	 */
	boolean seemsHandedOver() {
		boolean awaited = false;
		for (int i = this.classes.size() - 1; i >= 0; i--) {
			Class<?> type = this.classes.get(i);
			if (isIn(OWN_TIMERS, type)) {
				return false;
			}
			if (!isIn(THREAD_POOLS, type)) {
				Class<?> author = authorOf(type);
				return author != type && (((awaited || Receivers.isReceiver(author)) && !Receivers.startsItself(author))
						|| (Services.includes(author) && !Loops.areIn(author) && !passesALoop(i)));
			}
			awaited = awaited || STAGE_WITH_RESULT.matcher(type.getName()).matches();
		}
		return false;
	}

	private boolean passesALoop(int task) {
		return this.classes.subList(0, task + 1)
			.stream()
			.distinct()
			.anyMatch((type) -> AnnotatedMethods.mayBeOn(type) && !isIn(THREAD_POOLS, type) && Loops.areIn(type));
	}

	// A lambda's class names only its nest, which is the outermost class.
	private static Class<?> authorOf(Class<?> task) {
		int lambda = task.getName().indexOf("$$Lambda");
		Class<?> author = (lambda > 0)
				? ClassUtils.resolveClassName(task.getName().substring(0, lambda), task.getClassLoader()) : task;
		while (author.isAnonymousClass() || author.isLocalClass()) {
			author = Objects.requireNonNull(author.getEnclosingClass());
		}
		return author;
	}

	private static boolean isIn(List<String> prefixes, Class<?> type) {
		for (String prefix : prefixes) {
			if (type.getName().startsWith(prefix)) {
				return true;
			}
		}
		return false;
	}

}
