package io.leaderelection.autoconfigure;

import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.leaderelection.Leadership;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.config.KubernetesNames;
import io.leaderelection.election.config.LeaderElectionFailureAnalyzer;
import io.leaderelection.election.context.ElectionLifecycle;
import io.leaderelection.election.context.NativeImageHints;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class ConfigurationTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@ParameterizedTest
	@ValueSource(strings = { "spring.main.cloud-platform=", "spring.main.cloud-platform=kubernetes" })
	void outsideKubernetesTheReplicaLeadsAtOnceWithNoRequest(String platform, CapturedOutput output) {
		withVariables(Contexts.on(this.server), Map.of("ORDER_SERVICE_HOST", "localhost", "ORDER_SERVICE_PORT", "8080"))
			.withPropertyValues("leader-election.enabled=", platform)
			.run((context) -> assertThat(context.getBean(Leadership.class).isLeader()).isTrue());
		assertThat(this.server.requests()).isEmpty();
		assertThat(output).contains("Leader election is off");
	}

	@ParameterizedTest
	@ValueSource(strings = { "spring.main.cloud-platform=kubernetes", "spring.main.cloud-platform=none" })
	void insideKubernetesTheElectionIsOn(String platform) {
		withVariables(Contexts.on(this.server),
				Map.of("KUBERNETES_SERVICE_HOST", "127.0.0.1", "KUBERNETES_SERVICE_PORT", "1", "HOSTNAME", "pod-1"))
			.withPropertyValues("leader-election.enabled=", platform)
			.run((context) -> assertThat(Contexts.leader(context).identity()).matches("pod-1_.{36}")
				.isEqualTo(this.server.holder()));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			renew-deadline=15s | renew-deadline is '15s' | Lower renew-deadline
			retry-period=9 | retry-period is '9s' | Lower retry-period
			lease-duration=15500ms | lease-duration is '15500ms' | Use 16s
			lease-duration=15000 | lease-duration is '15000s' | A bare number is seconds
			drain-timeout=-1s | drain-timeout is '-1s' | from 100ms to 1h
			lease-name=Order_Service | lease-name is 'Order_Service' | 'order-service'
			namespace=a.b | namespace is 'a.b' | lower-case letters
			pod.label=role=leader | pod.label is 'role=leader' | the key alone
			lease-durations=20s | lease-durations is set | lease-duration, renew-deadline
			address=10.0.0.7:8080 | address is '10.0.0.7:8080' | http://10.0.0.7:8080
			address=http://fd00::7:8080 | address is 'http://fd00::7:8080' | http://[fd00::7]:8080
			address=http://me:secret@host | address is 'http://...@host' | leave it out
			port=8081 | port is set | Remove it
			pod.candidate-label=active | pod.candidate-label is 'active' | a key and its value
			pod.candidate-label=role: active | pod.candidate-label is 'role: active' | a key and its value
			pod.candidate-label=role!=preview | pod.candidate-label is 'role!=preview' | a key and its value
			pod.candidate-label=a=b,c=d | pod.candidate-label is 'a=b,c=d' | a key and its value
			pod.labl=leader | pod.labl is set | pod.label
			migrate-from-config-map=true;followers-ready=false | followers-ready=false | Set followers-ready to true
			""", quoteCharacter = '`')
	void badConfigurationNamesThePropertyTheValueAndTheRemedy(String settings, String problem, String remedy) {
		assertFails(Contexts.on(this.server)
			.withPropertyValues(Stream.of(settings.split(";"))
				.map((setting) -> "leader-election." + setting)
				.toArray(String[]::new)), "leader-election." + problem, remedy);
	}

	@ParameterizedTest
	@ValueSource(strings = { "token=hunter2", "pod.password=hunter2", "address=http://me:hunter2/x@host",
			"address=me:hunter2@x@host", "address=host?token=hunter2" })
	void aRefusalRepeatsNoValueThatMayBeASecret(String setting, CapturedOutput output) {
		Contexts.off()
			.withPropertyValues("leader-election." + setting)
			.run((context) -> assertThat(context).getFailure()
				.hasStackTraceContaining("leader-election." + setting.split("=")[0] + " is "));
		assertThat(output).contains("cancelling refresh").doesNotContain("hunter2");
	}

	@Test
	void aMisspeltVariableIsRefusedToo() {
		assertFails(withVariables(Contexts.off(), Map.of("LEADERELECTION_LEASE_NAME", "app")),
				"leader-election.lease.name is set", "lease-name");
	}

	@ParameterizedTest
	@ValueSource(strings = { "LEADERELECTION", "LEADERELECTION_DEMO", "LEADERELECTION_POD", "LEADER_ELECTION" })
	void theVariablesThatKubernetesSetsForAServiceAreNoMisspelling(String service) {
		Map<String, Object> links = Stream
			.of("SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_HTTP_ALT", "PORT", "PORT_80_TCP", "PORT_80_TCP_ADDR")
			.collect(Collectors.toMap((suffix) -> service + "_" + suffix, (suffix) -> "set by the kubelet"));
		withVariables(Contexts.off(), links).run((context) -> assertThat(context).hasNotFailed());
	}

	private static ApplicationContextRunner withVariables(ApplicationContextRunner runner,
			Map<String, Object> variables) {
		return runner.withInitializer((context) -> context.getEnvironment()
			.getPropertySources()
			.replace("systemEnvironment", new SystemEnvironmentPropertySource("systemEnvironment", variables)));
	}

	@Test
	void aSectionWithEveryLineCommentedOutMeansTheDefaults() {
		Contexts.off()
			.withPropertyValues("leader-election=", "leader-election.pod=", "leader-election.lease-duration=",
					"leader-election.on-lost=", "leader-election.fast-failover=")
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void anElectionNeedsAName() {
		assertFails(Contexts.on(this.server).withPropertyValues("spring.application.name= "),
				"lease-name is not set, and neither is spring.application.name", "Set either");
	}

	@Test
	void migrationNeedsTheOldLibrary() {
		assertFails(
				Contexts.on(this.server)
					.withClassLoader(new FilteredClassLoader("org.springframework.cloud"))
					.withPropertyValues("leader-election.migrate-from-config-map=true"),
				"not on the classpath", "Keep that dependency");
	}

	private void assertFails(ApplicationContextRunner runner, String problem, String remedy) {
		runner.run((context) -> {
			FailureAnalysis analysis = new LeaderElectionFailureAnalyzer().analyze(context.getStartupFailure());
			assertThat(analysis.getDescription()).contains(problem);
			assertThat(analysis.getAction()).contains(remedy);
		});
	}

	@Test
	void durationsAreReadAsPeopleWriteThem() {
		Contexts.on(this.server)
			.withPropertyValues("leader-election.leaseDuration=30", "leader-election.renew_deadline=25s",
					"leader-election.retry-period=PT10S", "leader-election.drain-timeout=1m")
			.run((context) -> assertThat(context.getBean(Election.class).settings().timings()).isEqualTo(
					new Timings(30 * Timings.SECOND, 25 * Timings.SECOND, 10 * Timings.SECOND, 60 * Timings.SECOND)));
	}

	@ParameterizedTest
	@CsvSource({ "Order Service, order-service", "orders.v2, orders.v2", "_My__App!, my-app",
			"Zählwerk, z-hlwerk-f05f55728d", "订单, app-4c117f2037" })
	void anApplicationNameAlwaysGivesTheSameLeaseName(String application, String lease) {
		Contexts.on(this.server)
			.withPropertyValues("spring.application.name=" + application)
			.run((context) -> assertThat(context.getBean(Election.class).settings().lease())
				.isEqualTo("stub/" + lease));
	}

	@Test
	void anyApplicationNameGivesAValidLeaseName() {
		Random random = new Random(1);
		String alphabet = "aZ09 -._/İß订\n";
		for (int i = 0; i < 2000; i++) {
			String name = random.ints(1 + random.nextInt((i % 10 == 0) ? 400 : 8), 0, alphabet.length())
				.mapToObj((at) -> alphabet.substring(at, at + 1))
				.collect(Collectors.joining());
			assertThat(KubernetesNames.derive(name)).as(name)
				.hasSizeLessThanOrEqualTo(253)
				.matches("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
		}
	}

	@Test
	void theApplicationsClientIsNeitherReconfiguredNorClosed() {
		Contexts.on(this.server).run((context) -> {
			Contexts.leader(context);
			context.getBean(ElectionLifecycle.class).stop();
			KubernetesClient client = context.getBean(KubernetesClient.class);
			assertThat(client.getHttpClient().isClosed()).isFalse();
			assertThat(client.getConfiguration()).usingRecursiveComparison().isEqualTo(this.server.config());
		});
	}

	@Test
	void missingRbacGivesOneMessageWithTheRoleAndTheReplicaKeepsTrying(CapturedOutput output) {
		this.server.answerAll(403);
		Contexts.on(this.server).run((context) -> {
			Contexts.await().until(() -> this.server.requests().size() > 5);
			assertThat(context.getBean(ElectionReport.class)).returns("DOWN", ElectionReport::readiness)
				.returns("UP", ElectionReport::liveness);
			this.server.heal();
			Contexts.leader(context);
			assertThat(context.getBean(ElectionReport.class).readiness()).isEqualTo("UP");
		});
		assertThat(output).containsOnlyOnce("User \"app\" cannot list")
			.containsOnlyOnce("resourceNames: [\"app\"]")
			.doesNotContain("Kubernetes Event");
	}

	@Test
	void runtimeHintsCoverTheKubeconfigModel() {
		RuntimeHints hints = new RuntimeHints();
		new NativeImageHints().registerHints(hints, getClass().getClassLoader());
		assertThat(RuntimeHintsPredicates.reflection().onType(NamedCluster.class)).accepts(hints);
	}

}
