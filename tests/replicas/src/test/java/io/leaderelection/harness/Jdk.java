package io.leaderelection.harness;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the JDK's tools in this JVM.
 */
public final class Jdk {

	private Jdk() {
	}

	public static void compile(Stream<Path> sources, String classpath, Path classes) {
		Stream<String> options = Stream.of("-proc:none", "-parameters", "-cp", classpath, "-d", classes.toString());
		run("javac", Stream.concat(options, sources.map(Path::toString)).toArray(String[]::new));
	}

	public static void run(String tool, String... arguments) {
		StringWriter output = new StringWriter();
		PrintWriter writer = new PrintWriter(output, true);
		assertThat(ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments)).as(output::toString)
			.isZero();
	}

}
