package io.leaderelection.jobs;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.JobStatus;
import io.leaderelection.LeaderJobs;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.rules.Orders;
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
		fields.put("orderName", Orders.nameOf(job.name()));
		fields.values().removeIf(Objects::isNull);
		return fields;
	}

	/**
	 * Answers once the order is stored. Boot 3.5 knows only Spring's mark of an optional
	 * parameter.
	 */
	@WriteOperation
	public Map<String, Object> order(@Selector String job, String action,
			@org.springframework.lang.Nullable String key) {
		give(job, action, key).join();
		return Map.of("job", job, "stored", action);
	}

	private CompletableFuture<Void> give(String job, String action, @Nullable String key) {
		try {
			Assert.isTrue(key == null || action.equals("run"), "Only the action run takes a key");
			return switch (action) {
				case "pause" -> this.jobs.pause(job);
				case "resume" -> this.jobs.resume(job);
				case "run" -> (key != null) ? this.jobs.runNow(job, key) : this.jobs.runNow(job);
				default -> throw new IllegalArgumentException(
						"There is no action '" + LogText.of(action) + "'. The actions are pause, resume and run");
			};
		}
		catch (IllegalArgumentException ex) {
			String reason = String.valueOf(ex.getMessage());
			throw new InvalidEndpointRequestException(reason, reason, ex);
		}
	}

}
