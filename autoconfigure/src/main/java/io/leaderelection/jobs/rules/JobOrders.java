package io.leaderelection.jobs.rules;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The orders to run one fixed job that are not over, by its leader's notes.
 */
public final class JobOrders {

	/** The note on a {@link RunOrder} that only waits to be removed. */
	static final String OVER = "over";

	private final String job;

	private final Map<String, String> notes;

	private final Optional<String> runNow;

	private final List<RunOrder> open;

	public JobOrders(String job, Map<String, String> notes, Orders orders) {
		this.job = job;
		this.notes = notes;
		this.runNow = orders.newRun(job, notes);
		this.open = orders.runs(job).stream().filter((order) -> !isOver(order, notes)).toList();
	}

	/**
	 * Whether stored notes let an order to one of these jobs be removed. One that the
	 * schedule's own run carries out stays until that attempt ends, since a leader takes
	 * a start back if it has not seen it stored.
	 */
	public static boolean mayRemove(RunOrder order, Collection<String> jobs, Map<String, String> notes) {
		return isOver(order, notes) && jobs.stream()
			.filter((job) -> Orders.nameOf(job).equals(order.job()))
			.anyMatch((job) -> JobNotes.read(notes, job).filter(Progress::isOrdered).isEmpty());
	}

	private static boolean isOver(RunOrder order, Map<String, String> notes) {
		return OVER.equals(notes.get(noteOf(order)));
	}

	/** The keys of notes on orders that have been removed. */
	public static Set<String> outdated(Map<String, String> notes, Orders orders) {
		Set<String> keys = notes.keySet()
			.stream()
			.filter((key) -> key.startsWith(RunOrder.PREFIX))
			.collect(Collectors.toCollection(HashSet::new));
		orders.runs().forEach((order) -> keys.remove(noteOf(order)));
		return keys;
	}

	private static String noteOf(RunOrder order) {
		return RunOrder.PREFIX + order.mark();
	}

	/** The first order that can never be carried out. */
	public Optional<Refusal> refusal(JobRules rules, Instant now) {
		for (RunOrder order : this.open) {
			if (order.key() != null) {
				return Optional.of(new Refusal(order, "the job has no keys"));
			}
			if (order.due() != null && stored(order).isEmpty() && rules.isYetToCome(order.due(), now)) {
				return Optional.of(new Refusal(order, "that due time has not come yet"));
			}
		}
		return Optional.empty();
	}

	/** The run that an order asks for now, unless there is a {@link #refusal}. */
	public Optional<OwedRun> next(JobRules rules, Progress schedule, Instant now) {
		Map<String, String> taken = new HashMap<>();
		this.runNow.ifPresent((value) -> taken.put(Orders.runKey(this.job), value));
		for (RunOrder order : this.open) {
			if (order.due() == null || (order.due().equals(schedule.next()) && rules.owesARun(schedule, now)
					&& stored(order).isEmpty())) {
				taken.put(noteOf(order), OVER);
			}
		}
		if (!taken.isEmpty()) {
			return Optional.of(new OwedRun(this.job, schedule, rules.order(schedule, now), null, taken));
		}
		return reruns(schedule, now).stream().filter((rerun) -> rules.isDue(rerun.state(), now)).findFirst();
	}

	/** Oldest first. */
	public List<OwedRun> reruns(Progress schedule, Instant now) {
		List<OwedRun> reruns = new ArrayList<>();
		for (RunOrder order : this.open) {
			Instant due = order.due();
			if (due != null) {
				reruns.add(OwedRun.rerun(this.job, schedule, noteOf(order),
						stored(order).orElseGet(() -> OwedRun.newRerun(due, now))));
			}
		}
		reruns.sort(Comparator.comparing((rerun) -> rerun.state().next()));
		return reruns;
	}

	/** The attempts at the rerun that is running, or else at one that awaits a retry. */
	public Optional<AttemptCounts> rerunTries() {
		return this.open.stream()
			.flatMap((order) -> stored(order).stream())
			.map(Progress::tries)
			.max(Comparator.comparing(AttemptCounts::running));
	}

	private Optional<Progress> stored(RunOrder order) {
		return Optional.ofNullable(this.notes.get(noteOf(order)))
			.flatMap(ProgressFormat::parse)
			.filter((rerun) -> rerun.unfinished() != null);
	}

	/**
	 * An order that is dropped, and why.
	 */
	public record Refusal(RunOrder order, String reason) {

		public Map<String, String> notes() {
			return Map.of(noteOf(this.order), OVER);
		}

	}

}
