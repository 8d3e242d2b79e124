package io.leaderelection.election.actuate;

import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.TermHistory;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TaskFailure;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * What the endpoint says of this replica's work: what runs, what fails, and how its terms
 * have changed. Each list is bounded.
 */
final class WorkReport {

	private static final int MOST_ENTRIES = 20;

	private static final int LONGEST_KEY = 200;

	private final Election election;

	WorkReport(Election election) {
		this.election = election;
	}

	/**
	 * Describes the work.
	 * @param key leaves out all that is not for this key
	 */
	Map<String, Object> work(@Nullable String key) {
		Map<Boolean, List<Running>> byIsTask = this.election.scopes()
			.stream()
			.flatMap(WorkReport::runningIn)
			.filter((each) -> key == null || key.equals(each.permit().key()))
			// What holds a handover up comes first, and then what has run longest.
			.sorted(Comparator.comparing((Running each) -> !each.stopping())
				.thenComparing(Running::ageMillis, Comparator.reverseOrder()))
			.collect(Collectors.partitioningBy((each) -> each.permit().isTask()));
		List<TaskFailure> failures = this.election.failingTasks()
			.stream()
			.filter((each) -> key == null || key.equals(each.task().task().key()))
			.sorted(Comparator.comparing(TaskFailure::inARow).reversed())
			.toList();
		Map<String, Object> work = new LinkedHashMap<>();
		work.put("calls", bounded(byIsTask.getOrDefault(false, List.of()), WorkReport::describe));
		work.put("tasks", bounded(byIsTask.getOrDefault(true, List.of()), WorkReport::describe));
		work.put("failingTasks", bounded(failures, WorkReport::describe));
		return work;
	}

	List<Map<String, Object>> termChanges() {
		return this.election.history().changes().stream().map(WorkReport::describe).toList();
	}

	private static Stream<Running> runningIn(Scope scope) {
		TermWork work = scope.work();
		if (work == null) {
			return Stream.empty();
		}
		boolean stopping = !work.term().shouldContinue();
		return work.running()
			.map((permit) -> new Running(scope, permit, stopping,
					TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - permit.admittedAt())));
	}

	private static <T> Map<String, Object> bounded(List<T> all, Function<T, Map<String, Object>> describe) {
		return new TreeMap<>(
				Map.of("count", all.size(), "list", all.stream().limit(MOST_ENTRIES).map(describe).toList()));
	}

	private static Map<String, Object> describe(Running running) {
		Map<String, Object> entry = entry(running.permit().name(), running.permit().key(), running.scope());
		entry.put("ageMillis", running.ageMillis());
		if (running.stopping()) {
			entry.put("stopping", true);
		}
		return entry;
	}

	// Times are text, since not every JSON library is set up for an Instant.
	private static Map<String, Object> describe(TaskFailure failure) {
		NamedTask task = failure.task().task();
		Map<String, Object> entry = entry(task.name(), task.key(), failure.task().scope());
		entry.put("failures", failure.inARow());
		entry.put("lastError", failure.error());
		entry.put("failedAt", failure.at().toString());
		entry.put("nextTry", failure.nextTry().map(Instant::toString).orElse("in the next term"));
		return entry;
	}

	private static Map<String, Object> describe(TermHistory.Change change) {
		return new TreeMap<>(Map.of("at", change.at().toString(), "scope", change.scope(), "change", change.change(),
				"cause", change.cause()));
	}

	private static Map<String, Object> entry(String name, @Nullable String key, Scope scope) {
		Map<String, Object> entry = new LinkedHashMap<>();
		entry.put("name", name);
		if (key != null) {
			entry.put("key", StringUtils.truncate(key, LONGEST_KEY));
		}
		if (!scope.isLeader()) {
			entry.put("shard", scope.shard());
		}
		return entry;
	}

	private record Running(Scope scope, WorkPermit permit, boolean stopping, long ageMillis) {
	}

}
