package io.leaderelection.autoconfigure;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Settings that are sound, but not where the replica runs.
 */
class SurroundingsTests {

	/** What the chart gives a pod if nothing is set in it. */
	private static final Map<String, Object> CHART = Map.of("LEADERELECTION_ENABLED", "true",
			"LEADERELECTION_LEASENAME", "shop", "LEADERELECTION_NAMESPACE", "prod", "LEADERELECTION_FASTFAILOVER",
			"true", "ELECTIONPOD_DEFAULTS", "fast-failover", "ELECTIONPOD_FIXED", "enabled,lease-name,namespace",
			"ELECTIONPOD_GRACESECONDS", "50", "ELECTIONPOD_PRESTOPSECONDS", "5", "ELECTIONPOD_NEEDSREADYFOLLOWERS",
			"true", "ELECTIONPOD_ROLELACKS", "shards,patch-pods");

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@Test
	void theChartsDefaultAppliesWhereTheApplicationSaysNothing() {
		assertThat(underTheChart().fastFailover()).isTrue();
		assertThat(underTheChart("fast-failover=").fastFailover()).isTrue();
		assertThat(underTheChart("fastFailover=false").fastFailover()).isFalse();
	}

	@Test
	void valuesThatThePodCanServeApply() {
		assertThat(underTheChart("drain-timeout=40", "lease-name=shop", "enabled=TRUE",
				"namespace=${LEADERELECTION_NAMESPACE}")
			.drainTimeout()).hasSeconds(40);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			drain-timeout=41 | '41s' | terminationGracePeriodSeconds is 50
			followers-ready=false | 'false' | strategy or disruption budget
			lease-name=orders | 'orders' | deployed for 'shop'
			namespace=other | 'other' | deployed for 'prod'
			enabled=false | 'false' | deployed for 'true'
			shards=8 | '8' | leaderElection.shards
			pod.label=leads | 'leads' | watch and patch pods
			pod.deletion-cost=5 | '5' | leaderElection.deletionCost
			""")
	void valuesThatItCannotServeAreRefusedWithBothSides(String property, String own, String pods) {
		assertThatThrownBy(() -> underTheChart(property)).hasMessageContainingAll(own, pods);
	}

	@Test
	void aRenamedKustomizeBaseMustRenameItsLeaseToo() {
		String renamed = "ELECTIONPOD_ACCOUNT=orders-shop";
		assertThatThrownBy(() -> inPod("ELECTIONPOD_BASENAME=shop", renamed)).hasMessageContainingAll("'orders-shop'",
				"one leader between them");
		assertThat(inPod("ELECTIONPOD_BASENAME=shop", "ELECTIONPOD_ACCOUNT=shop").leaseName()).isEqualTo("shop");
		assertThat(inPod("ELECTIONPOD_BASENAME=my-app", renamed).leaseName()).isEqualTo("shop");
		assertThat(inPod("ELECTIONPOD_BASENAME=", renamed).leaseName()).isEqualTo("shop");
	}

	@ParameterizedTest
	@ValueSource(strings = { "DYNO=web.1", "VCAP_APPLICATION={}" })
	void anotherPlatformIsRefusedUntilTheApplicationChooses(String sign) {
		Contexts.off()
			.withPropertyValues(sign)
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("every instance would lead"));
		Contexts.off().withPropertyValues(sign, "leader-election.enabled=false").run(Contexts::leader);
		Contexts.off()
			.withPropertyValues(sign, "leader-election.candidate=false")
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void springCloudsElectorIsRefusedUntilAMigrationIsChosen() {
		Contexts.on(this.server)
			.withPropertyValues("leader-election.migrate-from-config-map=")
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("would lead beside this one"));
		assertThat(this.server.requests()).isEmpty();
	}

	private static LeaderElectionProperties underTheChart(String... own) {
		return inPod(Stream.of(own).map((property) -> "leader-election." + property).toArray(String[]::new));
	}

	private static LeaderElectionProperties inPod(String... properties) {
		StandardEnvironment environment = new StandardEnvironment();
		String variables = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
		environment.getPropertySources()
			.replace(variables, new SystemEnvironmentPropertySource(variables, new HashMap<>(CHART)));
		SpringApplicationBuilder application = new SpringApplicationBuilder(Empty.class).environment(environment)
			.web(WebApplicationType.NONE)
			.bannerMode(Banner.Mode.OFF)
			.properties("leader-election.migrate-from-config-map=false")
			.properties(properties);
		try (ConfigurableApplicationContext context = application.run()) {
			ElectionPlan plan = ElectionPlan.current(context);
			plan.checkSurroundings();
			return plan.properties();
		}
	}

	@Configuration(proxyBeanMethods = false)
	static class Empty {

	}

}
