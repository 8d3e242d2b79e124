package io.leaderelection.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import com.fasterxml.jackson.databind.ObjectMapper;

import org.springframework.util.FileSystemUtils;

/**
 * Makes an image of any application, with the recorders, and loads it into the cluster.
 */
public final class AppImage {

	private AppImage() {
	}

	/** Returns the values that make a {@link Release} use it. */
	public static String load(Node node, String name, String main, Path classes, List<Path> jars) {
		Path work = Project.newDirectory("image");
		Path app = work.resolve("app");
		Path image = work.resolve("image.tar");
		Waits.run(() -> {
			FileSystemUtils.copyRecursively(classes, app.resolve("classes"));
			FileSystemUtils.copyRecursively(Application.recorderClasses(), app.resolve("classes"));
			Path lib = Files.createDirectory(app.resolve("lib"));
			for (Path jar : jars) {
				Files.copy(jar, lib.resolve(jar.getFileName()));
			}
			Child.run(Node.script("image"), image.toString(), "localhost/" + name + ":1", "java", app.toString(),
					new ObjectMapper().writeValueAsString(List.of("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
							"-cp", "classes:lib/*", main)));
			node.run("ctr", "-n", "k8s.io", "images", "import", image.toString());
			FileSystemUtils.deleteRecursively(work);
		});
		return "image.repository=localhost/" + name;
	}

}
