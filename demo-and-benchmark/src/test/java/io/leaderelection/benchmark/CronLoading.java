package io.leaderelection.benchmark;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

import io.leaderelection.compatibility.Build;
import io.leaderelection.compatibility.Version;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * How long a new process takes to load many different crons, beside 0.3.0.
 */
final class CronLoading {

	private static final int CRONS = 200_000;

	private CronLoading() {
	}

	static void measure() {
		List<Long> released = new ArrayList<>();
		List<Long> current = new ArrayList<>();
		for (int i = 0; i < Size.runs(3); i++) {
			released.add(millisOn(Build.of(Version.V0_3_0)));
			current.add(millisOn(Build.current()));
		}
		Samples.save("crons-released", released);
		Samples.save("crons-starter", current);
	}

	private static long millisOn(Build build) {
		String classes = ManyCrons.class.getProtectionDomain().getCodeSource().getLocation().getPath();
		try (Child child = new Child(Project.java("java"), "-Xmx1g", "-cp",
				classes + File.pathSeparator + build.classpath(),
				"-Dcrons=" + (Size.isSmallest() ? CRONS / 100 : CRONS), ManyCrons.class.getName())) {
			child.awaitOutput(ManyCrons.MARK);
			assertThat(child.output()).doesNotContain("ERROR");
			return Long.parseLong(child.output().split(ManyCrons.MARK)[1].lines().findFirst().orElseThrow());
		}
	}

	static String markdown() {
		Table times = new Table("Loading", "This starter, ms", "0.3.0, ms");
		times.row("200,000 different crons in 400 zones", Table.spread("crons-starter"),
				Table.spread("crons-released"));
		Table targets = Table.ofTargets("Crons");
		targets.target("Loading: median / 0.3.0's", "%.3f",
				Samples.median("crons-starter") / Samples.median("crons-released"), 0.2);
		return times.toString() + targets;
	}

}
