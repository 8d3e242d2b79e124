package io.leaderelection.jobs;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.JobStatus;
import io.leaderelection.LeaderJobs;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.KeyState;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.util.Assert;

/**
 * Shows the jobs and, once the user grants write access, gives them orders.
 */
@Endpoint(id = "leaderjobs", defaultAccess = Access.READ_ONLY)
public class ScheduleEndpoint {

	private final LeaderJobs jobs;

	public ScheduleEndpoint(LeaderJobs jobs) {
		this.jobs = jobs;
	}

	@ReadOperation
	public Map<String, Object> jobs() {
		Map<String, Object> byName = new LinkedHashMap<>();
		this.jobs.status().forEach((job) -> byName.put(job.name(), describe(job)));
		return Map.of("jobs", byName);
	}

	@ReadOperation
	public Map<String, @Nullable Object> job(@Selector String job, @org.springframework.lang.Nullable String key) {
		if (key != null) {
			return describe(job, key);
		}
		List<JobStatus> all = this.jobs.status();
		return all.stream()
			.filter((status) -> status.name().equals(job))
			.findFirst()
			.map(ScheduleEndpoint::describe)
			.orElseThrow(() -> refusal(ElectionJobs.noSuchJob(job, all.stream().map(JobStatus::name).toList())));
	}

	private Map<String, @Nullable Object> describe(String job, String key) {
		try {
			// An application's own LeaderJobs knows no keys.
			Optional<KeyedView> view = (this.jobs instanceof ElectionJobs own) ? own.viewOf(job) : Optional.empty();
			KeyState state = view.isPresent() ? view.get().stateOf(job, key) : KeyState.ELSEWHERE;
			Map<String, @Nullable Object> fields = new LinkedHashMap<>();
			fields.put("state", state.phase().name());
			fields.put("due", Objects.toString(state.due(), null));
			fields.put("attempts", (state.attempts() > 0) ? state.attempts() : null);
			fields.put("nextRun", Objects.toString(state.nextRun(), null));
			fields.values().removeIf(Objects::isNull);
			return fields;
		}
		catch (IllegalArgumentException ex) {
			throw refusal(ex);
		}
	}

	// Times are text, since not every JSON library is set up for an Instant.
	private static Map<String, @Nullable Object> describe(JobStatus job) {
		Map<String, @Nullable Object> fields = new LinkedHashMap<>();
		fields.put("state", job.state().name());
		fields.put("paused", job.paused());
		fields.put("lastRun", Objects.toString(job.lastRun(), null));
		fields.put("lastSuccess", Objects.toString(job.lastSuccess(), null));
		fields.put("nextRun", Objects.toString(job.nextRun(), null));
		fields.put("attempts", job.attempts());
		fields.put("lastError", job.lastError());
		fields.put("lastErrorAt", Objects.toString(job.lastErrorAt(), null));
		fields.put("failedKeys", (job.failedKeys() > 0) ? job.failedKeys() : null);
		fields.put("orderName", Orders.nameOf(job.name()));
		fields.values().removeIf(Objects::isNull);
		return fields;
	}

	/**
	 * Answers once the order is stored. Boot 3.5 knows only Spring's mark of an optional
	 * parameter.
	 */
	@WriteOperation
	public Map<String, Object> order(@Selector String job, String action, @org.springframework.lang.Nullable String key,
			@org.springframework.lang.Nullable String due) {
		give(job, action, key, due).join();
		return Map.of("job", job, "stored", action);
	}

	private CompletableFuture<Void> give(String job, String action, @Nullable String key, @Nullable String due) {
		try {
			Assert.isTrue((key == null && due == null) || !Set.of("pause", "resume", "refresh").contains(action),
					"Only the action run takes a key or a due time");
			return switch (action) {
				case "pause" -> this.jobs.pause(job);
				case "resume" -> this.jobs.resume(job);
				case "refresh" -> this.jobs.refresh(job);
				case "run" -> run(job, key, (due != null) ? RunOrder.parseDue(due) : null);
				default -> throw new IllegalArgumentException("There is no action '" + LogText.of(action)
						+ "'. The actions are pause, resume, run and refresh");
			};
		}
		catch (IllegalArgumentException ex) {
			throw refusal(ex);
		}
	}

	private CompletableFuture<Void> run(String job, @Nullable String key, @Nullable Instant due) {
		if (key != null) {
			return (due != null) ? this.jobs.rerun(job, key, due) : this.jobs.runNow(job, key);
		}
		return (due != null) ? this.jobs.rerun(job, due) : this.jobs.runNow(job);
	}

	private static InvalidEndpointRequestException refusal(IllegalArgumentException cause) {
		String reason = String.valueOf(cause.getMessage());
		return new InvalidEndpointRequestException(reason, reason, cause);
	}

}
