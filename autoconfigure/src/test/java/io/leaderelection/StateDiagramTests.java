package io.leaderelection;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.election.rules.State;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class StateDiagramTests {

	@Test
	void theGuaranteesPageDrawsTheStatesOfTheCode() throws IOException {
		String diagram = Files.readString(Path.of("../docs/guarantees.md")).split("stateDiagram-v2")[1].split("```")[0];
		Set<String> drawn = Pattern.compile("--> (\\w+)")
			.matcher(diagram)
			.results()
			.map((arrow) -> arrow.group(1))
			.collect(Collectors.toSet());
		assertThat(drawn).containsExactlyInAnyOrderElementsOf(
				Stream.of(State.class.getDeclaredClasses()).filter(Class::isRecord).map(Class::getSimpleName).toList());
	}

}
