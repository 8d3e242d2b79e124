package io.leaderelection.harness;

import java.nio.file.Path;
import java.util.List;

/**
 * The local Maven repository into which this build installs the starter, so that the
 * user's own is left alone.
 */
public final class PrivateRepository {

	private PrivateRepository() {
	}

	/** For a project that uses the starter. It reads the user's repository as a cache. */
	public static List<String> mavenOptions() {
		Path users = Path
			.of(System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository"));
		return List.of("-Dmaven.repo.local=" + Project.TARGET.resolve("repository"), "-Dcache=" + users.toUri());
	}

}
