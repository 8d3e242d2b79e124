package io.leaderelection.election.kubernetes;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.Connector;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.jobs.rules.CatchUp;
import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.ProgressFormat;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.Timetable;
import io.leaderelection.shards.KubernetesShardStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class WithoutErrorMessagesTests {

	private static final ObjectName NAME = new ObjectName("ns", "app");

	private final ObjectMapper json = new ObjectMapper();

	private final StoredForm form = new WithoutErrorMessages(new LeaseFormat(NAME, 15));

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					java.io.IOException: card 4111 of Ann; "x" error=y | java.io.IOException
					Key 'ann@example.com': a.Pay$Declined: 4111 | a.Pay$Declined
					Key 'ann.Smith: cut short | java.lang.Throwable
					Declined(card=4111) | Declined
					Ann owes 5 | java.lang.Throwable
					java.io.IOException | java.io.IOException
					The replica died or lost the Lease in the run, 1 of 3 times | The replica died or lost the Lease in the run, 1 of 3 times
					""")
	void aReplicaWithNoJobsClearsMessagesAndKeepsTheProgress(String stored, String kept) {
		LeaseRecord read = this.form.decode(lease(stored));
		assertThat(read.notes()).isEqualTo(notes(kept));
		assertThat(read.annex()).isEqualTo(sweeps(kept));
		LeaseRecord written = new LeaseFormat(NAME, 15).decode(write(read, Map.of()));
		assertThat(written.notes()).isEqualTo(notes(kept));
		assertThat(written.annex()).isEqualTo(sweeps(kept));
	}

	@Test
	void itKnowsTheErrorsAsTheJobsWriteThem() {
		Instant now = Instant.EPOCH;
		JobRules rules = new JobRules(new Timetable.FixedDelay(Duration.ofHours(1), Duration.ZERO), Retries.NONE,
				CatchUp.ONCE);
		Progress started = rules.start(rules.begin(now), now);
		Progress died = rules.die(started, now);
		assertThat(cleared(died)).isEqualTo(died);
		assertThat(cleared(rules.fail(started, new Fault(now, "a.Declined: 4111"))))
			.isEqualTo(rules.fail(started, new Fault(now, "a.Declined")));
	}

	private Progress cleared(Progress progress) {
		ObjectNode lease = write(null, Map.of(JobNotes.key("billing"), ProgressFormat.text(progress)));
		LeaseRecord readElsewhere = new WithoutErrorMessages(new LeaseFormat(NAME, 15)).decode(lease);
		return JobNotes.read(readElsewhere.notes(), "billing").orElseThrow();
	}

	@Test
	void whatItWroteItReadsBackWhateverTheClassIsCalled() {
		Map<String, String> notes = notes("a.tests$a name with spaces$1");
		assertThat(this.form.decode(write(null, notes)).notes()).isEqualTo(notes);
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "another" })
	void aVacantMemberLeaseIsRewritten(String holder) {
		ObjectNode vacant = member(1, "", "a.Declined: 4111");
		ObjectNode untouched = member(0, holder, holder.isEmpty() ? "a.Declined" : "a.Declined: 4111");
		List<String> writes = new CopyOnWriteArrayList<>();
		try (StubApiServer server = new StubApiServer();
				ApiClient api = new ApiClient(new Connector(server.config()))) {
			server.inject((exchange) -> {
				if (exchange.getRequestMethod().equals("PUT")) {
					writes.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
				}
				return StubApiServer.respond(exchange, 200,
						"{\"metadata\": {\"resourceVersion\": \"9\"}, \"items\": [" + untouched + "," + vacant + "]}");
			});
			Duration ten = Duration.ofSeconds(10);
			new KubernetesShardStore(api, NAME, Timings.of(ten.plus(ten), ten, Duration.ofSeconds(2), ten), false)
				.list();
			await().until(() -> !writes.isEmpty());
		}
		assertThat(writes).singleElement()
			.asString()
			.contains("app-member-1", "\"resourceVersion\":\"7\"", "error=a.Declined;span",
					vacant.get("spec").toString())
			.doesNotContain("4111");
	}

	private ObjectNode member(int seat, String holder, String error) {
		ObjectNode lease = lease(error);
		lease.withObjectProperty("metadata").put("name", "app-member-" + seat);
		lease.putObject("spec").put("holderIdentity", holder).put("leaseDurationSeconds", 1);
		return lease;
	}

	private ObjectNode write(LeaseRecord base, Map<String, String> notes) {
		return this.form.encode(new Request(Request.Kind.ACQUIRE, base, new Signature("me", 1, null), 0, 0, notes),
				Instant.EPOCH);
	}

	private ObjectNode lease(String error) {
		ObjectNode lease = this.json.createObjectNode();
		lease.putObject("metadata")
			.put("resourceVersion", "7")
			.putObject("annotations")
			.put(NotesFormat.ANNOTATION, this.json.valueToTree(notes(error)).toString())
			.put(LeaseFormat.SWEEPS, this.json.valueToTree(sweeps(error)).toString());
		return lease;
	}

	private static Map<String, String> notes(String error) {
		return Map.of("job/removed", progress(error));
	}

	private static Map<String, String> sweeps(String error) {
		return Map.of("billing", "history " + progress(error) + ";span 0 4 1 1");
	}

	private static String progress(String error) {
		return "next=2030-01-01T00:00:00Z failed=2029-01-01T00:00:00Z error="
				+ URLEncoder.encode(error, StandardCharsets.UTF_8);
	}

}
