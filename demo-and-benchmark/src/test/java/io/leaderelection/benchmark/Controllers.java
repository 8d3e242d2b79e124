package io.leaderelection.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.peers.controller.OperatorPeer;
import io.leaderelection.peers.controller.QueueController;
import io.leaderelection.peers.controller.Reconciles;

/**
 * A queue, on the leader and with shards, beside the Java Operator SDK. They take turns
 * on the same objects, with three replicas each.
 */
final class Controllers {

	private static final int OBJECTS = Size.isSmallest() ? 200 : 5000;

	private static final int EVENTS = Size.isSmallest() ? 20 : 100;

	private static final int REPLICAS = 3;

	private final Arena arena = new Arena();

	private final Queue<Reconcile> reconciles = new ConcurrentLinkedQueue<>();

	private final Random random = new Random(1);

	private volatile long lastReconcileAt;

	private int values;

	static void measure() {
		Controllers controllers = new Controllers();
		try {
			controllers.prepare();
			Application queue = Application.of(QueueController.class).with("--leader-election.fast-failover=false");
			controllers.measure("queue", queue);
			controllers.measure("shards", queue.with("--leader-election.shards=64"));
			controllers.measure("operator", Application.of(OperatorPeer.class));
		}
		finally {
			controllers.arena.stop();
		}
	}

	private void prepare() {
		this.arena.allow("", "configmaps", "get", "list", "watch");
		this.arena.allow("coordination.k8s.io", "leases", "get", "list", "watch", "create", "update", "patch");
		this.arena.create(configMap("settings", 0));
		List<Thread> writers = IntStream.range(0, 8)
			.mapToObj((first) -> new Thread(() -> IntStream.iterate(first, (i) -> i < OBJECTS, (i) -> i + 8)
				.forEach((i) -> this.arena.create(configMap("object-" + i, 0)))))
			.toList();
		writers.forEach(Thread::start);
		writers.forEach((writer) -> Waits.run(writer::join));
	}

	private static ConfigMap configMap(String name, int value) {
		return new ConfigMapBuilder().withNewMetadata()
			.withName(name)
			.withLabels(Map.of("role", name.split("-")[0]))
			.endMetadata()
			.addToData(Reconciles.VALUE, Integer.toString(value))
			.build();
	}

	private void measure(String name, Application application) {
		start(REPLICAS, application);
		List<Double> rates = new ArrayList<>();
		List<Double> handovers = new ArrayList<>();
		for (int run = 0; run < Size.runs(3); run++) {
			start(REPLICAS - this.arena.running().size(), application);
			// A process's first event loads many classes.
			event();
			awaitIdle();
			rates.add(reconcileAll());
			if (run == 0) {
				// The first half warms the path up.
				Samples.save("controller-event-" + name,
						Stream.generate(this::event).limit(2L * EVENTS).toList().subList(EVENTS, 2 * EVENTS));
			}
			handovers.add(handover());
		}
		Samples.save("controller-rate-" + name, rates);
		Samples.save("controller-handover-" + name, handovers);
		// So that the next contender finds the Lease free.
		this.arena.running().forEach((replica) -> replica.terminateWithin(Duration.ofSeconds(30)));
	}

	private void start(int count, Application application) {
		Stream.generate(() -> {
			String name = this.arena.nextName();
			return this.arena.start(name, application.process(this.arena.environment(name, null)), null, (line) -> {
				if (line.startsWith(Reconciles.MARK)) {
					String[] parts = line.split(" ");
					this.lastReconcileAt = System.nanoTime();
					this.reconciles.add(new Reconcile(name, parts[1], Integer.parseInt(parts[2]),
							Integer.parseInt(parts[3]), Long.parseLong(parts[4]), this.lastReconcileAt));
				}
			});
		}).limit(count).toList().forEach((replica) -> replica.awaitOutput(Reconciles.READY));
		this.lastReconcileAt = System.nanoTime();
	}

	private void awaitIdle() {
		Waits.await("an idle controller")
			.until(() -> System.nanoTime() - this.lastReconcileAt > Duration.ofSeconds(3).toNanos());
	}

	/** In objects a second. */
	private double reconcileAll() {
		long began = write("settings");
		int value = this.values;
		Waits.await("all objects")
			.pollInterval(Duration.ofMillis(300))
			.until(() -> this.reconciles.stream()
				.filter((each) -> each.settings() == value)
				.map(Reconcile::object)
				.distinct()
				.count() == OBJECTS);
		return OBJECTS * 1e9 / (this.lastReconcileAt - began);
	}

	/** In microseconds, from the informer's event. */
	private double event() {
		write(someObject());
		return awaitChange((each) -> true).waited() / 1e3;
	}

	/** In milliseconds. The replica that stops is the one that has the object. */
	private double handover() {
		String object = someObject();
		write(object);
		Replica active = this.arena.replica(awaitChange((each) -> true).replica());
		Contest.randomPhase();
		long signalled = System.nanoTime();
		active.terminate();
		write(object);
		long reconciled = awaitChange((each) -> !each.replica().equals(active.name())).endedAt();
		active.awaitExit();
		return (reconciled - signalled) / 1e6;
	}

	private String someObject() {
		return "object-" + this.random.nextInt(OBJECTS);
	}

	/** Gives a ConfigMap a value that none has had, and returns the time just before. */
	private long write(String name) {
		this.reconciles.clear();
		ConfigMap next = configMap(name, ++this.values);
		next.getMetadata()
			.setResourceVersion(this.arena.admin.configMaps()
				.inNamespace(this.arena.namespace)
				.withName(name)
				.require()
				.getMetadata()
				.getResourceVersion());
		long began = System.nanoTime();
		this.arena.admin.resource(next).inNamespace(this.arena.namespace).update();
		return began;
	}

	private Reconcile awaitChange(Predicate<Reconcile> wanted) {
		return Waits.await("the reconcile of a change")
			.pollInterval(Duration.ofMillis(30))
			.until(() -> this.reconciles.stream()
				.filter((each) -> each.value() == this.values)
				.filter(wanted)
				.findFirst(), Optional::isPresent)
			.orElseThrow();
	}

	static String markdown() {
		Table table = new Table("Controller", "SIGTERM to a changed object, ms", "Objects a second",
				"Event to reconcile, microseconds");
		List.of(Map.entry("A queue on the leader", "queue"), Map.entry("A queue with 64 shards", "shards"),
				Map.entry("Java Operator SDK", "operator"))
			.forEach((row) -> table.row(row.getKey(), Table.spread("controller-handover-" + row.getValue()),
					Table.median("controller-rate-" + row.getValue()),
					Table.median("controller-event-" + row.getValue())));
		Table targets = Table.ofTargets("Against the Java Operator SDK");
		targets.target("Time from SIGTERM", "%.3f", ratio("handover", "queue"), 0.1);
		targets.target("Time from SIGTERM, with shards", "%.3f", ratio("handover", "shards"), 0.1);
		targets.target("Time for all objects, with shards", "%.2f", 1 / ratio("rate", "shards"), 1 / 2.5);
		targets.target("Time from an event", "%.2f", ratio("event", "queue"), 1);
		return table.toString() + targets;
	}

	private static double ratio(String measure, String name) {
		return Samples.median("controller-" + measure + "-" + name)
				/ Samples.median("controller-" + measure + "-operator");
	}

	private record Reconcile(String replica, String object, int value, int settings, long waited, long endedAt) {
	}

}
