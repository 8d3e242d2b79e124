package io.leaderelection.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A JVM's Java threads, open sockets, and heap after a full collection. Linux only.
 */
public record Footprint(long threads, long sockets, long liveHeapBytes) {

	public static Footprint of(Child jvm) {
		String pid = Long.toString(jvm.pid());
		long threads = Child.run(Project.java("jcmd"), pid, "Thread.print")
			.lines()
			.filter((line) -> line.matches("\".*\" #\\d+ .*") && !line.contains("CompilerThread"))
			.count();
		String[] total = Child.run(Project.java("jcmd"), pid, "GC.class_histogram").strip().split("\\s+");
		try (Stream<Path> descriptors = Waits.get(() -> Files.list(Path.of("/proc", pid, "fd")))) {
			return new Footprint(threads, descriptors.filter(Footprint::isSocket).count(),
					Long.parseLong(total[total.length - 1]));
		}
	}

	private static boolean isSocket(Path descriptor) {
		try {
			return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
		}
		catch (IOException ex) {
			// Closed since the directory was listed.
			return false;
		}
	}

}
