package io.leaderelection.guard.origin;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.leaderelection.election.scan.AnnotatedMethods;

import org.springframework.core.annotation.MergedAnnotations;

/**
 * Knows the annotations by which frameworks call a method. They are matched by their
 * simple names, which outlast moves between packages.
 */
public final class Receivers {

	public static final Set<String> LISTENERS_WITH_IDS = Set.of("JmsListener", "KafkaListener", "KafkaHandler",
			"RabbitListener", "RabbitHandler");

	public static final Set<String> OTHER_LISTENERS = Set.of("SqsListener", "SqsHandler", "PulsarListener",
			"PulsarReader", "ReactivePulsarListener", "ServiceBusListener", "EventHubsListener", "StreamListener");

	private static final Set<String> HANDLERS = Set.of("RequestMapping", "HttpExchange", "MessageMapping",
			"ServiceActivator");

	private static final Set<String> TIMERS = Set.of("Scheduled", "Schedules");

	private static final Set<String> STARTERS = Set.of("PostConstruct", "EventListener");

	private static final Set<String> OTHER_CALLERS = Set.of("PostConstruct", "PreDestroy", "EventListener", "Bean",
			"Autowired", "ModelAttribute", "InboundChannelAdapter", "ManagedOperation", "ReadOperation",
			"WriteOperation", "DeleteOperation", "SchemaMapping", "Recurring");

	private Receivers() {
	}

	/** With those that they are composed of. */
	public static List<String> annotationsOn(Method method) {
		return MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
			.stream()
			.map((annotation) -> annotation.getType().getSimpleName())
			.toList();
	}

	/** Whether a framework calls a method that has this annotation, timers apart. */
	public static boolean isCaller(String annotation) {
		return receives(annotation) || OTHER_CALLERS.contains(annotation);
	}

	/** The annotations by which frameworks call it, timers included. */
	public static List<String> callersOf(Method method) {
		return annotationsOn(method).stream().filter((name) -> isCaller(name) || name.startsWith("Schedule")).toList();
	}

	static boolean isReceiver(Class<?> type) {
		return annotationsIn(type).anyMatch(Receivers::receives);
	}

	static boolean startsItself(Class<?> type) {
		return annotationsIn(type).anyMatch((name) -> TIMERS.contains(name) || STARTERS.contains(name));
	}

	static boolean hasTimer(Class<?> type, Predicate<String> methods) {
		return AnnotatedMethods.all(type)
			.filter((method) -> methods.test(method.getName()))
			.flatMap((method) -> annotationsOn(method).stream())
			.anyMatch(TIMERS::contains);
	}

	private static boolean receives(String annotation) {
		return LISTENERS_WITH_IDS.contains(annotation) || OTHER_LISTENERS.contains(annotation)
				|| HANDLERS.contains(annotation);
	}

	private static Stream<String> annotationsIn(Class<?> type) {
		return AnnotatedMethods.mayBeOn(type)
				? AnnotatedMethods.all(type).flatMap((method) -> annotationsOn(method).stream()) : Stream.empty();
	}

}
