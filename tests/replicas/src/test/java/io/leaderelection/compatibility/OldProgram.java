package io.leaderelection.compatibility;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.compatibility.application.ReleasedApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Jdk;
import io.leaderelection.harness.Project;

/**
 * {@link ReleasedApplication}, compiled against a released version.
 */
final class OldProgram {

	private static final Map<Version, Path> CLASSES = new ConcurrentHashMap<>();

	private OldProgram() {
	}

	/** The class files that were written for a version, on the jars of any build. */
	static Application of(Version version, Build build) {
		Path classes = CLASSES.computeIfAbsent(version, OldProgram::compile);
		return new Application(classes + File.pathSeparator + build.classpath(), ReleasedApplication.class.getName(),
				List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"), List.of(Application.RECORDERS))
			.with(Arena.QUICK);
	}

	private static Path compile(Version version) {
		Path classes = Application.recorderClasses();
		Path sources = Project.ROOT.resolve("tests/replicas/src/test/java")
			.resolve(ReleasedApplication.class.getPackageName().replace('.', '/'));
		Jdk.compile(version.andEarlier().stream().map((each) -> sources.resolve(each.user + ".java")),
				Build.of(version).classpath(), classes);
		return classes;
	}

}
