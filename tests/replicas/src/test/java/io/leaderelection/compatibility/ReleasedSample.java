package io.leaderelection.compatibility;

import io.leaderelection.harness.AppImage;
import io.leaderelection.harness.Node;

/**
 * The sample of the last release.
 */
public final class ReleasedSample {

	private ReleasedSample() {
	}

	/** As {@link AppImage#load}. */
	public static String loadImage(Node node) {
		Build build = Build.of(Version.LAST);
		return AppImage.load(node, "released-sample", "io.leaderelection.sample.SampleApplication",
				build.root().resolve("sample-app/target/classes"), build.libraries());
	}

}
