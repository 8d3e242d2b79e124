package io.leaderelection.jobs.rules;

import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.leaderelection.election.rules.LeaseRecord;

/**
 * What operators have asked of the jobs. Anyone who may write the Lease gives an order,
 * and a leader only removes a {@link RunOrder} that is over.
 * <p>
 * A pause counts while it is there. An order to run counts once for each new value: the
 * leader notes that value, under the order's own key, in the write that records the run.
 * That note is apart from the progress, so that a leader on 0.2.0 keeps it.
 */
public record Orders(Map<String, String> byKey) {

	private static final String RUN = "run/";

	/** What Kubernetes allows after the slash of an annotation. */
	private static final Pattern FIT = Pattern.compile("[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?");

	private static final int LONGEST_VALUE = 64;

	/** What orders call a job: its own name, if an annotation can have that. */
	public static String nameOf(String job) {
		return FIT.matcher(job).matches() ? job
				: UUID.nameUUIDFromBytes(job.getBytes(StandardCharsets.UTF_8)).toString();
	}

	public static String pauseKey(String job) {
		return "pause/" + nameOf(job);
	}

	public static String runKey(String job) {
		return RUN + nameOf(job);
	}

	/** Each new value has the owners of a keyed job read its keys. */
	public static String refreshKey(String job) {
		return "refresh/" + nameOf(job);
	}

	public boolean pause(String job) {
		return !this.byKey.getOrDefault(pauseKey(job), "false").equalsIgnoreCase("false");
	}

	/** The value to note for an order to run, unless these notes already have it. */
	public Optional<String> newRun(String job, Map<String, String> notes) {
		String key = runKey(job);
		return Optional.ofNullable(this.byKey.get(key))
			.map((value) -> (value.length() > LONGEST_VALUE) ? nameOf(value) : value)
			.filter((value) -> !value.equals(notes.get(key)));
	}

	/** Those that have an annotation each, in a fixed order. */
	public List<RunOrder> runs() {
		return new TreeMap<>(this.byKey).entrySet()
			.stream()
			.flatMap((order) -> RunOrder.parse(order.getKey(), order.getValue()).stream())
			.toList();
	}

	public List<RunOrder> runs(String job) {
		String name = nameOf(job);
		return runs().stream().filter((order) -> order.job().equals(name)).toList();
	}

	/** The keys of notes on orders that have been removed. */
	public Set<String> withdrawn(Map<String, String> notes) {
		return notes.keySet()
			.stream()
			.filter((key) -> key.startsWith(RUN) && !this.byKey.containsKey(key))
			.collect(Collectors.toSet());
	}

	/** The keys of orders that mean nothing to these jobs. */
	public Set<String> unknownTo(Collection<String> jobs) {
		Set<String> unknown = new TreeSet<>(this.byKey.keySet());
		unknown.remove(LeaseRecord.QUEUES);
		jobs.forEach((job) -> unknown.removeAll(Set.of(pauseKey(job), runKey(job), refreshKey(job))));
		Set<String> names = jobs.stream().map(Orders::nameOf).collect(Collectors.toSet());
		runs().stream().filter((order) -> names.contains(order.job())).map(RunOrder::name).forEach(unknown::remove);
		return unknown;
	}

}
