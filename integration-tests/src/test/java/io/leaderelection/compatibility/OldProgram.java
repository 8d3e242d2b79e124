package io.leaderelection.compatibility;

import java.io.File;
import java.nio.file.Path;
import java.util.List;

import io.leaderelection.compatibility.application.ReleasedApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Project;

/**
 * {@link ReleasedApplication}, compiled once against the released version.
 */
final class OldProgram {

	private static Path classes;

	private OldProgram() {
	}

	/** The same class files on the jars of either version. */
	static synchronized Application on(Build build) {
		if (classes == null) {
			Path directory = Application.recorderClasses();
			Path source = Project.ROOT.resolve("integration-tests/src/test/java")
				.resolve(ReleasedApplication.class.getName().replace('.', '/') + ".java");
			Build.runTool("javac", "-proc:none", "-parameters", "-cp", Build.released().classpath(), "-d",
					directory.toString(), source.toString());
			classes = directory;
		}
		return new Application(classes + File.pathSeparator + build.classpath(), ReleasedApplication.class.getName(),
				List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"), List.of(Application.RECORDERS))
			.with(Arena.QUICK);
	}

}
