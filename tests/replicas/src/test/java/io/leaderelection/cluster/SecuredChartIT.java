package io.leaderelection.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

import io.leaderelection.chart.Helm;
import io.leaderelection.harness.AppImage;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Dependencies;
import io.leaderelection.harness.Jdk;
import io.leaderelection.harness.Ledger.Reign;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Release;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The chart with an application on Boot 4 that has TLS and Spring Security.
 */
@Tag("long")
class SecuredChartIT extends ReleaseSuite {

	private static final Path SOURCES = Project.ROOT.resolve("tests/replicas/src/test/secured");

	private static final Path MAIN = SOURCES.resolve("secured/Secured.java");

	private static final String VALUES = """
			probes: {scheme: HTTPS}
			volumes: [{name: tls, secret: {secretName: tls}}]
			volumeMounts: [{name: tls, mountPath: /tls}]
			podLabels: {role: active}
			leaderElection:
			  id: app
			  onLost: recover
			  storeErrorMessages: true
			  waitForApiServer: true
			  pod: {candidateLabel: role=active}
			  forwarding: {enabled: true, wait: 25s, maxBody: 2MB}
			""";

	@Test
	void isServedPromotedAndUpgradedAsTheManualSays() throws IOException {
		createCertificate();
		this.release.helm("--wait", PAIR, loadImage(), "--values=" + this.release.write(VALUES));
		List<PodView> blue = this.release.awaitPods(2, PodView::isReady);
		onlyTheProbesAreOpen(blue.get(0));
		theChartsValuesAndTheApplicationsBothApply(blue.get(0));
		PodView green = aSecondReleaseFollowsAndForwards(blue);
		itsPromotionWaitsForTheApplicationsDrain(green, blue);
		theEndpointWithdraws(green);
		aRenamedLeaseIsRefused();
		aDrainThatThePodCannotServeIsRefusedUntilTheChartIsTold();
	}

	private void onlyTheProbesAreOpen(PodView pod) {
		assertThat(List.of(":8081/actuator/health/readiness", ":8081/actuator/leaderelection", ":8080/served-by"))
			.map((path) -> this.release.curl("--insecure", "--no-fail", "-o", "/dev/null", "-w", "%{http_code}",
					"https://" + pod.address() + path))
			.containsExactly("200", "401", "401");
	}

	private void theChartsValuesAndTheApplicationsBothApply(PodView pod) {
		assertThat(ask(pod, ":8080/properties")).contains("drainTimeout=PT30S", "onLost=RECOVER",
				"storeErrorMessages=true", "waitForApiServer=true", "waitTime=PT25S", "maxBody=2097152B");
	}

	private PodView aSecondReleaseFollowsAndForwards(List<PodView> blue) {
		String leader = this.release.ledger.awaitWork().identity();
		this.release.node.run(helm("install", "green", Helm.CHART.toString(), "--wait", "--set=replicaCount=1",
				"--set=podLabels.role=preview",
				"--values=" + this.release.write(this.release.node.run(helm("get", "values", "app", "-o", "yaml")))));
		PodView green = this.release.pods()
			.stream()
			.filter((pod) -> pod.name().startsWith("green"))
			.findAny()
			.orElseThrow();
		assertThat(ask(green, ":8081/actuator/leaderelection")).contains("its pod lacks the label role=active");
		assertThat(Stream.concat(blue.stream(), Stream.of(green))).map((pod) -> ask(pod, ":8080/served-by"))
			.containsOnly(leader);
		return green;
	}

	private void itsPromotionWaitsForTheApplicationsDrain(PodView green, List<PodView> blue) {
		relabel("green", "active");
		relabel("app", "preview");
		assertThat(this.release.ledger.awaitReign(2).name()).isEqualTo(green.name());
		Reign former = this.release.ledger.awaitRevoked(1);
		assertThat(Duration.ofNanos(former.lastWork() - former.revokedAt())).isGreaterThan(Duration.ofSeconds(11));
		assertThat(ask(blue.get(0), ":8080/served-by")).startsWith(green.name());
		assertThat(this.release.pods()).allMatch((pod) -> pod.isReady() && pod.restarts() == 0);
		assertThat(this.release.logs()).doesNotContain("WARN", "ERROR");
	}

	private void theEndpointWithdraws(PodView green) {
		assertThat(ask(green, ":8081/actuator/leaderelection", "-H", "Content-Type: application/json", "-d",
				"{\"candidate\": false}"))
			.contains("\"candidate\":false");
		assertThat(this.release.ledger.awaitRevoked(2).reason()).isEqualTo("STEPPED_DOWN");
		assertThat(ask(green, ":8081/actuator/leaderelection", "-X", "POST")).isEqualTo("{\"steppedDown\":false}");
		this.release.node.run(helm("uninstall", "green"));
	}

	private void aRenamedLeaseIsRefused() {
		try (Child helm = new Child(this.release.node.inside(
				helm("upgrade", "app", Helm.CHART.toString(), "--reuse-values", "--set=leaderElection.id=other")))) {
			assertThat(helm.awaitExit()).isOne();
			assertThat(helm.output()).contains("both would lead");
		}
	}

	private void aDrainThatThePodCannotServeIsRefusedUntilTheChartIsTold() {
		upgrade("--set=replicaCount=1", "--set=args={--spring.profiles.active=patient}");
		Release.await("the refusal")
			.untilAsserted(() -> assertThat(this.release.logs()).contains("leader-election.drain-timeout is '60s'",
					"terminationGracePeriodSeconds is 48", "Set leaderElection.drainTimeout in the chart"));
		upgrade("--set=leaderElection.drainTimeout=60s", "--wait");
		PodView patient = this.release.awaitLivePods(1, PodView::isReady).get(0);
		assertThat(ask(patient, ":8080/properties")).contains("drainTimeout=PT1M");
		assertThat(this.release.ledger.awaitReign(3).name()).isEqualTo(patient.name());
	}

	private void upgrade(String... flags) {
		this.release.node.run(helm(
				Stream.concat(Stream.of("upgrade", "app", Helm.CHART.toString(), "--reuse-values"), Stream.of(flags))
					.toArray(String[]::new)));
	}

	private String[] helm(String... arguments) {
		return Stream.concat(Stream.of("helm", "--namespace", this.release.namespace), Stream.of(arguments))
			.toArray(String[]::new);
	}

	private void relabel(String instance, String role) {
		this.release.kubectl("label", "pods", "-l", "app.kubernetes.io/instance=" + instance, "role=" + role,
				"--overwrite");
	}

	private String ask(PodView pod, String portAndPath, String... options) {
		return this.release.curl(
				Stream
					.concat(Stream.of("--insecure", "--user", "user:password",
							"https://" + pod.address() + portAndPath), Stream.of(options))
					.toArray(String[]::new));
	}

	private void createCertificate() {
		Path keys = Project.newDirectory("tls").resolve("keys.p12");
		Child.run(Project.java("keytool"), "-genkeypair", "-keyalg", "EC", "-dname", "CN=app", "-keystore",
				keys.toString(), "-storepass", "changeit");
		this.release.kubectl("create", "secret", "generic", "tls", "--from-file=" + keys);
	}

	private String loadImage() throws IOException {
		String snippet = Files.readString(Project.ROOT.resolve("docs/deployment.md")).split("```java")[1]
			.split("```")[0];
		assertThat(Files.readString(MAIN)).as("the manual's snippet").containsIgnoringWhitespaces(snippet);
		Dependencies project = new Dependencies("4.2.0",
				List.of(Dependencies.STARTER, "org.springframework.boot:spring-boot-starter-webmvc",
						"org.springframework.boot:spring-boot-starter-security"));
		List<Path> jars = Dependencies.resolve(List.of(project)).get(project);
		Path classes = Project.newDirectory("secured");
		Jdk.compile(Stream.of(MAIN), Dependencies.classpath(classes, jars), classes);
		Files.copy(SOURCES.resolve("application.yaml"), classes.resolve("application.yaml"));
		return AppImage.load(this.release.node, "secured", "secured.Secured", classes, jars);
	}

}
