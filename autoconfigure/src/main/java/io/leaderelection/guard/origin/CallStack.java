package io.leaderelection.guard.origin;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.leaderelection.election.scan.AnnotatedMethods;

import org.springframework.util.ClassUtils;

/**
 * Reads a call's origin from its stack, the innermost first. Frameworks are named, as any
 * may be absent.
 */
record CallStack(List<StackFrame> frames) {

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
			.walk(Stream::toList));
	}

	/** A message that a timer sends through its own channel is sent on every replica. */
	boolean delivers() {
		boolean delivers = false;
		for (StackFrame frame : this.frames) {
			Class<?> type = frame.getDeclaringClass();
			if (type.getName().equals(TIMER)) {
				return false;
			}
			delivers = delivers || isIn(DELIVERERS, type);
		}
		return delivers;
	}

	/**
	 * Judges a task on an executor that carries no origin. The task is the outermost
	 * frame that is not the executor's own.
	 */
	boolean seemsHandedOver() {
		boolean awaited = false;
		for (int i = this.frames.size() - 1; i >= 0; i--) {
			Class<?> type = this.frames.get(i).getDeclaringClass();
			if (isIn(OWN_TIMERS, type)) {
				return false;
			}
			if (!isIn(THREAD_POOLS, type)) {
				return !this.frames.get(i).getMethodName().equals("main") && servesADelivery(i, awaited);
			}
			awaited = awaited || STAGE_WITH_RESULT.matcher(type.getName()).matches();
		}
		return false;
	}

	/**
	 * A task serves one if a bean that deliveries reach wrote it, unless a timer or a
	 * loop may be behind it.
	 * @param awaited whether it is a future's stage with a result, which no loop has
	 */
	private boolean servesADelivery(int task, boolean awaited) {
		Class<?> type = this.frames.get(task).getDeclaringClass();
		Class<?> author = authorOf(type);
		boolean inline = author != type && !type.isMemberClass();
		if (inline && (awaited || Receivers.isReceiver(author)) && !Receivers.startsItself(author)) {
			return true;
		}
		if (!Services.includes(author)) {
			return false;
		}
		Predicate<String> writers = writersOf(task, author);
		return !Receivers.hasTimer(author, writers) && !Loops.areIn(author, writers)
				&& this.frames.subList(0, task + 1).stream().noneMatch(CallStack::isInALoop);
	}

	/**
	 * The author's methods that may have handed the task over. A lambda's body is named
	 * after the one that holds it, but a private one works for any of the others.
	 */
	private Predicate<String> writersOf(int task, Class<?> author) {
		String body = this.frames.get(Math.max(0, task - 1)).getMethodName();
		return AnnotatedMethods.all(author)
			.filter((method) -> !Modifier.isPrivate(method.getModifiers())
					&& body.startsWith("lambda$" + method.getName() + "$"))
			.findFirst()
			.<Predicate<String>>map((method) -> method.getName()::equals)
			.orElse((name) -> true);
	}

	private static boolean isInALoop(StackFrame frame) {
		Class<?> type = frame.getDeclaringClass();
		return AnnotatedMethods.mayBeOn(type) && !isIn(THREAD_POOLS, type)
				&& Loops.areIn(type, frame.getMethodName()::equals);
	}

	// A lambda's class names only its nest, which is the outermost class.
	private static Class<?> authorOf(Class<?> task) {
		int lambda = task.getName().indexOf("$$Lambda");
		Class<?> author = (lambda > 0)
				? ClassUtils.resolveClassName(task.getName().substring(0, lambda), task.getClassLoader()) : task;
		while (!Services.includes(author) && author.getEnclosingClass() != null) {
			author = author.getEnclosingClass();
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
