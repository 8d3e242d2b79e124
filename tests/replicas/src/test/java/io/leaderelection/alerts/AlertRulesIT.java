package io.leaderelection.alerts;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class AlertRulesIT {

	private static final Path CASES = Project.ROOT.resolve("tests/replicas/src/test/resources/alert-cases.yaml");

	@Test
	void everyRuleFiresAndStaysQuietWhenItShould() throws IOException {
		Project.require(Project.isOnPath("promtool"), "The alert rules need promtool on PATH: see cluster/install");
		assertThat(Child.run("promtool", "test", "rules", CASES.toString())).contains("SUCCESS");

		YAMLMapper yaml = new YAMLMapper();
		List<JsonNode> cases = yaml.readTree(CASES.toFile()).findParents("alertname");
		assertThat(yaml.readTree(Project.ROOT.resolve("manifests/alerts.yaml").toFile()).findValuesAsText("alert"))
			.isNotEmpty()
			.allSatisfy((alert) -> assertThat(cases).as("whether %s fires in each of its cases", alert)
				.filteredOn((each) -> each.path("alertname").asText().equals(alert))
				.map((each) -> each.has("exp_alerts"))
				.contains(true, false));
	}

}
