package io.leaderelection.process;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionLog;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.driver.Shutdown;
import io.leaderelection.election.kubernetes.KubernetesLeaseStore;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.Connector;
import io.leaderelection.election.kubernetes.http.LentConfig;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A seeded property test: whatever record the API server accepts, a replica either comes
 * to lead or says why not.
 */
@ExtendWith(OutputCaptureExtension.class)
class ForeignRecordIT extends ArenaSuite {

	private static final String SIGNATURE = "leaderelection.io/holder";

	private static final int RECORDS = 150;

	private static final int AT_ONCE = 10;

	private final ObjectMapper json = new ObjectMapper();

	private final Random random = new Random(20_260_101);

	@Test
	void anyAcceptedRecordLeadsToAnElectionOrAClearMessage(CapturedOutput output) throws Exception {
		List<String> accepted = new ArrayList<>();
		for (int i = 0; i < RECORDS; i++) {
			String name = "record-" + i;
			try {
				this.arena.admin.raw("/apis/coordination.k8s.io/v1/namespaces/" + this.arena.namespace + "/leases",
						"POST", record(name, i == 0));
				accepted.add(name);
			}
			catch (KubernetesClientException ex) {
				assertThat(ex.getCode()).isIn(400, 422);
			}
		}
		assertThat(accepted).hasSizeGreaterThan(RECORDS / 2);
		Set<String> outcomes = new TreeSet<>();
		ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
		try (ApiClient api = new ApiClient(new Connector(LentConfig.of(KubernetesClient.class, this.arena.admin)))) {
			for (Future<String> outcome : threads.invokeAll(
					accepted.stream().<Callable<String>>map((name) -> () -> elect(api, name, output)).toList())) {
				outcomes.add(outcome.get());
			}
		}
		finally {
			threads.shutdown();
		}
		assertThat(outcomes).containsExactly("asked others to wait", "leads", "metadata.annotations: Too long");
	}

	private String elect(ApiClient api, String name, CapturedOutput output) {
		ObjectName lease = new ObjectName(this.arena.namespace, name);
		ElectionSettings settings = new ElectionSettings(
				"me", lease.toString(), "The server", Timings.of(Duration.ofSeconds(3), Duration.ofMillis(2500),
						Duration.ofMillis(500), Duration.ofSeconds(1)),
				ElectionSettings.AfterLoss.REJOIN, Set.of(), null);
		Election election = new Election(settings, new JvmPlatform());
		ElectionReport report = new ElectionReport(election, true, false, List.of());
		election.start(() -> new ElectionSetup(settings, new KubernetesLeaseStore(api, lease, settings.timings()),
				List.of(), (event) -> List.of(), List.of(new ElectionLog(settings, election::now, ""))));
		try {
			String outcome = Waits.present(name,
					() -> election.isLeader() ? Optional.of("leads")
							: Stream.of("asked others to wait", "metadata.annotations: Too long")
								.filter(String.valueOf(report.details().get("lastError"))::contains)
								.findAny());
			if (!outcome.equals("leads")) {
				Waits.await("the log line of " + name).until(() -> output.getOut().contains(lease + " is in trouble"));
			}
			assertThat(report.liveness()).isEqualTo("UP");
			return outcome;
		}
		finally {
			election.beginStop().ifPresent(Shutdown::awaitDrain);
		}
	}

	private String record(String name, boolean full) {
		ObjectNode lease = this.json.createObjectNode()
			.put("apiVersion", "coordination.k8s.io/v1")
			.put("kind", "Lease");
		ObjectNode metadata = lease.putObject("metadata").put("name", name);
		if (full) {
			metadata.putObject("annotations").put("a", "x".repeat(256 * 1024 - 1));
			return lease.toString();
		}
		maybe(metadata.putObject("annotations"), SIGNATURE, "", "{", "null", "[]", "7",
				"{\"identity\":\"other\",\"container\":{}}", "{\"identity\":{},\"serial\":\"x\",\"container\":3}",
				"{\"identity\":\"other\",\"serial\":1e999,\"container\":{\"aliveAt\":-99999999999999999999999}}",
				"[".repeat(5000));
		maybe(metadata, "finalizers", List.of("example.com/keep"));
		ObjectNode spec = lease.putObject("spec");
		maybe(spec, "holderIdentity", "", " ", "other", "other", "me", "null", "a\nb\u0000\"%s{}", "领导".repeat(20_000),
				null);
		maybe(spec, "leaseDurationSeconds", 1, 1, 1, 2, 3600, Integer.MAX_VALUE, 0, null);
		maybe(spec, "leaseTransitions", 0, 7, Integer.MAX_VALUE, null);
		for (String field : List.of("acquireTime", "renewTime")) {
			maybe(spec, field, "0001-01-01T00:00:00.000000Z", "0000-01-01T00:00:00.000000Z",
					"9999-12-31T23:59:59.999999Z", "2020-02-29T12:00:00.000000+14:00", null);
		}
		maybe(spec, "strategy", "OldestEmulationVersion");
		return lease.toString();
	}

	private void maybe(ObjectNode target, String field, Object... values) {
		if (this.random.nextInt(4) > 0) {
			target.set(field, this.json.valueToTree(values[this.random.nextInt(values.length)]));
		}
	}

}
