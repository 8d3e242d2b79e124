package io.leaderelection.process;

import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.apps.scheduled.ScheduledApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Ends a term at one due time after another, on Boot 4. {@code -Dschedule.failovers=20}
 * makes a longer run of it.
 */
class ScheduleIT extends ArenaSuite {

	private static final int FAILOVERS = Integer.getInteger("schedule.failovers", 3);

	private static final int PERIOD_SECONDS = 10;

	private final List<Run> finished = new CopyOnWriteArrayList<>();

	private final List<String> ordered = new CopyOnWriteArrayList<>();

	private Application application;

	@Test
	void noRunIsLostInAFailover() throws Exception {
		this.application = Application.outside(ScheduledApplication.class, "4.2.0", "starter,mvc")
			.with(Arena.QUICK)
			.with(Application.RECORDERS, "--leader-election.on-lost=rejoin", "--recorder.drain-millis=2000",
					"--management.endpoints.web.exposure.include=leaderelection,leaderjobs,metrics",
					"--management.endpoint.leaderjobs.access=unrestricted",
					"--management.endpoint.leaderelection.access=unrestricted");
		start();
		start();
		this.arena.running().forEach(Replica::awaitRole);
		Instant first = Instant.parse(Waits.await("the first due time")
			.until(() -> schedule(this.arena.leader()).path("nextRun").asText(), (next) -> !next.isEmpty()));

		giveOrders();
		for (int i = 0; i < FAILOVERS; i++) {
			failOver(Ending.values()[i % Ending.values().length]);
		}

		Instant last = this.finished.get(this.finished.size() - 1).due();
		for (Instant due = first; !due.isAfter(last); due = due.plusSeconds(PERIOD_SECONDS)) {
			assertThat(runsFor(due)).as("runs for %s among %s", due, this.finished).isNotEmpty();
		}
		System.out.printf("%d failovers, %d due times, %d of them with a run of their own, %d runs%n", FAILOVERS,
				Duration.between(first, last).toSeconds() / PERIOD_SECONDS + 1,
				this.finished.stream().map(Run::due).distinct().count(), this.finished.size());
		Replica leader = this.arena.leader();
		Waits.await("the endpoint").until(() -> schedule(leader).has("lastRun"));
		theAlertRulesNameRealMeters(leader);
		assertThat(this.ordered).as("runs for two orders, after the failovers").hasSize(2).doesNotHaveDuplicates();
		assertThat(adHoc(leader).path("state").asText()).isEqualTo("PAUSED");
		assertThat(order(leader, "resume").statusCode()).isEqualTo(200);
		assertThat(this.arena.lease().get().getMetadata().getAnnotations())
			.doesNotContainKey("pause.leaderelection.io/ad.hoc");
	}

	private void giveOrders() {
		Replica leader = this.arena.leader();
		Replica follower = this.arena.others(leader).get(0);
		assertThat(order(follower, "stop").statusCode()).isEqualTo(400);
		for (int i = 0; i < 21; i++) {
			assertThat(order(follower, (i % 2 == 0) ? "pause" : "resume").statusCode()).isEqualTo(200);
		}
		long asked = System.nanoTime();
		assertThat(order(follower, "run").statusCode()).isEqualTo(200);
		leader.awaitOutput("Ordered ");
		System.out.println("An order took effect in " + Duration.ofNanos(System.nanoTime() - asked).toMillis() + " ms");
		// What kubectl annotate sends.
		this.arena.patchLease("{\"metadata\":{\"annotations\":{\"run.leaderelection.io/ad.hoc\":\"1\"}}}");
		Waits.await("the second order's run, on the follower's endpoint")
			.until(() -> this.ordered.size() == 2
					&& this.ordered.get(1).equals("Ordered " + adHoc(follower).path("lastRun").asText()));
		assertThat(this.arena.ledger.reigns()).as("terms, after a burst of orders").hasSize(1);
	}

	private static HttpResponse<String> order(Replica replica, String action) {
		return replica.post("/actuator/leaderjobs/ad.hoc", "{\"action\":\"" + action + "\"}");
	}

	private static JsonNode adHoc(Replica replica) {
		return replica.get("/actuator/leaderjobs").at("/jobs/ad.hoc");
	}

	private void failOver(Ending ending) {
		this.arena.running().forEach(Replica::awaitRole);
		Instant due = Instant
			.ofEpochSecond(((Instant.now().getEpochSecond() + 1) / PERIOD_SECONDS + 1) * PERIOD_SECONDS);
		Waits.await("the last moment before a due time").until(() -> Instant.now().isAfter(due.minusMillis(900)));
		Replica leader = this.arena.leader();
		int terms = this.arena.ledger.reigns().size();
		switch (ending) {
			case STEP_DOWN -> leader.send("POST", "/actuator/leaderelection");
			case CUT_OFF -> leader.proxy().set(FaultProxy.Mode.RESET);
			case CRASH_IN_THE_RUN -> {
				leader.awaitOutput("Started " + due);
				leader.kill();
			}
			case SHUTDOWN -> leader.terminate();
			case CRASH -> leader.kill();
		}
		boolean exits = ending != Ending.STEP_DOWN && ending != Ending.CUT_OFF;
		if (exits) {
			start();
		}
		Replica successor = this.arena.replica(this.arena.ledger.awaitReign(terms + 1).name());
		leader.proxy().set(FaultProxy.Mode.PASS);
		Waits.await("the run for " + due)
			.until(() -> !runsFor(due).isEmpty()
					&& Instant.parse(schedule(successor).path("nextRun").asText()).isAfter(due));
		if (ending == Ending.STEP_DOWN || ending == Ending.SHUTDOWN) {
			assertThat(runsFor(due)).as("runs across a handover").hasSize(1);
		}
		if (exits) {
			leader.awaitExit();
		}
		System.out.println(ending + " at " + due + ": " + runsFor(due));
	}

	/**
	 * On a busy machine a failover can outlast a period, and one run then stands for two.
	 */
	private List<Run> runsFor(Instant due) {
		return this.finished.stream().filter((run) -> !run.due().isAfter(due) && !run.started().isBefore(due)).toList();
	}

	private void theAlertRulesNameRealMeters(Replica replica) throws Exception {
		// This application has no shards and no queue, whose own tests name their meters.
		assertThat(Pattern.compile("(leader_election_(?!shards|queue)\\w+?)(_total|_seconds)?\\b")
			.matcher(Files.readString(Project.ROOT.resolve("manifests/alerts.yaml")))
			.results()).isNotEmpty().allSatisfy((name) -> {
				JsonNode meter = replica.get("/actuator/metrics/" + name.group(1).replace('_', '.'));
				String suffix = meter.at("/measurements/0/statistic").asText().equals("COUNT") ? "_total"
						: (meter.hasNonNull("baseUnit") ? "_" + meter.path("baseUnit").asText() : "");
				assertThat(meter.path("name").asText().replace('.', '_') + suffix).isEqualTo(name.group());
			});
	}

	private static JsonNode schedule(Replica replica) {
		return replica.get("/actuator/leaderelection").at("/schedules/report");
	}

	private void start() {
		String name = this.arena.nextName();
		FaultProxy proxy = new FaultProxy(this.arena.server.port());
		this.arena.start(name, this.application.process(this.arena.environment(name, proxy)), proxy, (line) -> {
			this.arena.ledger.accept(line);
			if (line.startsWith("Ordered ")) {
				this.ordered.add(line.strip());
			}
			if (line.startsWith("Finished ")) {
				String[] words = line.split(" ");
				this.finished.add(new Run(name, Instant.parse(words[1]), Instant.parse(words[2])));
			}
		});
	}

	private enum Ending {

		STEP_DOWN, CUT_OFF, CRASH_IN_THE_RUN, SHUTDOWN, CRASH

	}

	private record Run(String replica, Instant due, Instant started) {
	}

}
