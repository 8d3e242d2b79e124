package io.leaderelection.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs {@code ForwardingThroughput} in the module that has both web stacks.
 */
final class ForwardingHop {

	private ForwardingHop() {
	}

	static void measure() {
		if (!Project.isOnPath("wrk", "nginx")) {
			System.out.println("Left out, because wrk and nginx are not both on the PATH");
			return;
		}
		ProcessBuilder maven = new ProcessBuilder("mvn", "-B", "-q", "test", "-pl", "tests/guard", "-am",
				"-Dcheckstyle.skip", "-Dtest=ForwardingThroughput", "-Dsurefire.failIfNoSpecifiedTests=false",
				"-Drounds=" + Size.runs(5), "-Dwarming.seconds=" + (Size.isSmallest() ? 1 : 60))
			.directory(Project.ROOT.toFile());
		assertThat(Waits.get(() -> maven.inheritIO().start().waitFor())).isZero();
		for (String stack : List.of("SERVLET", "REACTIVE")) {
			Path file = Project.ROOT.resolve("tests/guard/target/throughput-" + stack + ".txt");
			List<List<Double>> rounds = Waits.get(() -> Files.readAllLines(file))
				.stream()
				.map((line) -> Stream.of(line.split(" ")).map(Double::valueOf).toList())
				.toList();
			Samples.save("hop-direct-" + stack, rounds.stream().map((rates) -> rates.get(0)).toList());
			Samples.save("hop-forwarded-" + stack, percentsOfDirect(rounds, 1));
			Samples.save("hop-nginx-" + stack, percentsOfDirect(rounds, 2));
		}
	}

	private static List<Double> percentsOfDirect(List<List<Double>> rounds, int column) {
		return rounds.stream().map((rates) -> 100 * rates.get(column) / rates.get(0)).toList();
	}

	static String markdown() {
		Table table = new Table("With 64 connections", "MVC", "WebFlux");
		table.row("Direct requests a second", Table.median("hop-direct-SERVLET"), Table.median("hop-direct-REACTIVE"));
		table.row("Forwarded, as a share of that", share("hop-forwarded-SERVLET"), share("hop-forwarded-REACTIVE"));
		table.row("With nginx as the hop", share("hop-nginx-SERVLET"), share("hop-nginx-REACTIVE"));
		return table.toString();
	}

	private static String share(String percents) {
		return Table.figure("%.2f", Samples.median(percents) / 100);
	}

}
