package io.leaderelection.election.scope;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.util.Assert;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Tasks on the test's own thread and clock.
 */
class TaskSupervisorTests implements Scope.Owner {

	private static final long RETRY_PERIOD = SECOND / 50;

	private long now = 1000 * SECOND;

	private final List<String> recorded = new ArrayList<>();

	private final List<Long> backOffs = new ArrayList<>();

	private final List<String> told = new ArrayList<>();

	private final Queue<Map.Entry<Long, Runnable>> timers = new PriorityQueue<>(Map.Entry.comparingByKey());

	private int threads = Integer.MAX_VALUE;

	private final Platform platform = new JvmPlatform() {

		@Override
		public long now() {
			return TaskSupervisorTests.this.now;
		}

		@Override
		public void after(long delay, Runnable task) {
			TaskSupervisorTests.this.timers.add(Map.entry(now() + delay, task));
		}

		@Override
		public void spawn(String name, Runnable task) {
			if (TaskSupervisorTests.this.threads-- <= 0) {
				throw new OutOfMemoryError("unable to create native thread");
			}
			task.run();
		}

	};

	private final TaskSupervisor supervisor = new TaskSupervisor(
			new Timings(15 * SECOND, 10 * SECOND, RETRY_PERIOD, SECOND), this.platform,
			TaskSupervisor.onThreads(this.platform));

	private final Scope leader = scope(Scope.LEADER);

	private LeaseTerm term;

	private Scope scope(int shard) {
		return new Scope(shard, this, (event) -> List.of(), new EventQueue(() -> Runnable::run), null, this.supervisor);
	}

	private NamedTask named(LeaderTask task) {
		return new NamedTask("t", () -> task, new Recorder());
	}

	private void begin(Scope scope, NamedTask task) {
		this.term = new LeaseTerm(1, 1, () -> 0);
		scope.start(task, scope.grant(this.term));
	}

	private void runATerm(NamedTask task) {
		begin(this.leader, task);
		pass(0);
	}

	private void pass(long time) {
		long end = this.now + time;
		while (!this.timers.isEmpty() && this.timers.peek().getKey() <= end) {
			this.now = Math.max(this.now, this.timers.peek().getKey());
			this.timers.poll().getValue().run();
		}
		this.now = Math.max(this.now, end);
	}

	@Test
	void aReplicaWhoseTaskKeepsFailingStandsBackLongerUntilOneRunLasts() {
		NamedTask task = named((term) -> {
			this.now += (this.backOffs.size() == 2) ? 61 * SECOND : RETRY_PERIOD;
			throw new IOException("pretended");
		});
		for (int run = 0; run < 3; run++) {
			runATerm(task);
		}
		assertThat(this.backOffs).containsExactly(3L, 6L, 3L);
		assertThat(this.leader.describeWork()).isEqualTo("the event listeners");
	}

	@Test
	void aRestartingTaskWaitsLongerEachTime() {
		List<Long> starts = new ArrayList<>();
		long begin = this.now;
		runATerm(named(new RestartingTask((term) -> {
			starts.add((this.now - begin) / RETRY_PERIOD);
			if (starts.size() < 5) {
				throw new IOException("pretended");
			}
		})));
		pass(SECOND);
		assertThat(starts).containsExactly(0L, 1L, 3L, 7L, 15L);
		assertThat(this.recorded).endsWith("IOException", "closed", "RESTART", "closed");
		assertThat(this.backOffs).isEmpty();
	}

	@Test
	void aRestartingTaskIsNotRunAgainOnceItsTermDrains() {
		begin(this.leader, named(new RestartingTask((term) -> {
			throw new IOException("pretended");
		})));
		pass(0);
		this.term.beginDrain();
		pass(SECOND);
		assertThat(this.recorded).containsExactly("IOException", "closed");
	}

	@ParameterizedTest
	@CsvSource(textBlock = """
			false, true,  InterruptedException closed, 1
			true,  false, IOException closed,          0
			true,  true,  closed,                      0
			""")
	void onlyAnInterruptThatEndsADrainIsNoFailure(boolean draining, boolean interrupted, String record, int stepDowns) {
		runATerm(named(new RestartingTask((term) -> {
			if (draining) {
				this.term.beginDrain();
			}
			throw interrupted ? new InterruptedException() : new IOException("pretended");
		})));
		assertThat(this.recorded).containsExactly(record.split(" "));
		assertThat(this.backOffs).hasSize(stepDowns);
	}

	@Test
	void aTaskThatGetsNoThreadHasFailed() {
		this.threads = 0;
		runATerm(named((term) -> this.recorded.add("ran")));
		assertThat(this.recorded).isEmpty();
		assertThat(this.backOffs).hasSize(1);
	}

	@Test
	void aShardsTaskRestartsAloneAndIsBackWithinTenSecondsOfAnOutageOfAnyLength() {
		long outageEnds = this.now + 7200 * SECOND;
		List<Long> successes = new ArrayList<>();
		begin(scope(3), named((term) -> {
			Assert.state(this.now >= outageEnds, "The database\nis down");
			successes.add(this.now);
		}));
		pass(7199 * SECOND);
		assertThat(this.supervisor.failures()).singleElement().satisfies((failure) -> {
			assertThat(failure.error()).isEqualTo("java.lang.IllegalStateException: The database?is down");
			assertThat(failure.inARow()).isEqualTo(this.told.size());
			assertThat(failure.nextTry()).contains(failure.at().plusSeconds(8));
		});
		pass(11 * SECOND);
		assertThat(successes).hasSize(1);
		assertThat(this.supervisor.failures()).isEmpty();
		assertThat(this.backOffs).isEmpty();
		assertThat(this.told).startsWith("3 once", "3 again", "3 again");
	}

	@Test
	void aShardsTaskThatGetsNoThreadIsReportedAndStartsWhenThereIsOne() {
		this.threads = 0;
		begin(scope(3), named((term) -> this.recorded.add("ran")));
		pass(SECOND);
		assertThat(this.supervisor.failures()).singleElement().asString().contains("unable to create native thread");
		assertThat(this.told).contains("3 again");
		this.threads = 1;
		pass(10 * SECOND);
		assertThat(this.recorded).containsOnlyOnce("ran");
	}

	@Test
	void aRestartingTaskNeverSpeaksAgainstItsShard() {
		begin(scope(3), named(new RestartingTask((term) -> {
			throw new IOException("pretended");
		})));
		pass(SECOND);
		assertThat(this.supervisor.failures()).hasSize(1);
		assertThat(this.told).isEmpty();
		this.term.beginDrain();
		assertThat(this.supervisor.failures()).isEmpty();
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aThousandKeysThatFailTogetherAreNamedInAFewLines(CapturedOutput output) {
		Scope shard = scope(3);
		this.term = new LeaseTerm(1, 1, () -> 0);
		TermWork work = shard.grant(this.term);
		Set<Integer> failed = new HashSet<>();
		IntStream.range(0, 1000)
			.forEach(
					(key) -> shard.start(
							new NamedTask("keyed", "tenant\n" + key,
									() -> (term) -> Assert.state(!failed.add(key), "pretended"), WorkMonitor.NONE),
							work));
		pass(20 * SECOND);
		assertThat(output.getOut().lines().filter((line) -> line.contains("ERROR"))).hasSize(6)
			.allMatch((line) -> line.contains("for the key 'tenant?"))
			.last()
			.asString()
			.contains("995 more runs", "pretended");
	}

	@Override
	public void taskFailed(Scope scope, LeaseTerm term, boolean repeated, long restartAt, long proof) {
		this.told.add(scope.shard() + (repeated ? " again" : " once"));
	}

	@Override
	public void stepDown(Scope scope, LeaseTerm term, long backOff, String cause) {
		this.backOffs.add(backOff / RETRY_PERIOD);
	}

	@Override
	public void workStopped(Scope scope) {
		this.recorded.add("stopped");
	}

	private final class Recorder implements WorkMonitor, WorkMonitor.Run {

		@Override
		public Run start(Kind kind, String name) {
			return this;
		}

		@Override
		public void count(Incident incident, Kind kind, String name) {
			TaskSupervisorTests.this.recorded.add(incident.name());
		}

		@Override
		public void failed(Throwable failure) {
			TaskSupervisorTests.this.recorded.add(failure.getClass().getSimpleName());
		}

		@Override
		public void close() {
			TaskSupervisorTests.this.recorded.add("closed");
		}

	}

}
