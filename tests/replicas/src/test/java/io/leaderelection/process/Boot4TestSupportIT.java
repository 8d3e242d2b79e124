package io.leaderelection.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import io.leaderelection.harness.Maven;
import io.leaderelection.harness.PrivateRepository;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the test starter's own tests again, in a project on Boot 4.
 */
@Tag("slow")
class Boot4TestSupportIT {

	@Test
	void theInstalledTestStarterWorksOnBoot4() throws IOException {
		Path sources = Project.ROOT.resolve("starter-test/src");
		Path project = Project.newDirectory("boot4-tests");
		FileSystemUtils.copyRecursively(sources.resolve("boot4"), project);
		FileSystemUtils.copyRecursively(sources.resolve("test"), project.resolve("src/test"));
		Files.delete(project.resolve("src/test/java/io/leaderelection/test/Boot3SliceTests.java"));
		List<String> command = new ArrayList<>(List.of("mvn", "-B", "-f", project.toString(), "test"));
		command.addAll(PrivateRepository.mavenOptions());
		assertThat(Maven.runAlone(command)).contains("(v4.2.0)", "Boot4SliceTests", "FollowerTests");
	}

}
