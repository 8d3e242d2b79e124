package io.leaderelection.harness;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import javax.xml.parsers.DocumentBuilderFactory;

import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

import org.springframework.util.ClassUtils;

/**
 * Ends a Maven build with the suites that it left out or skipped, so that a build which
 * ran few of them does not pass for a full one.
 */
public final class NotRun {

	private NotRun() {
	}

	public static void main(String[] args) throws Exception {
		long buildStartedAt = ManagementFactory.getRuntimeMXBean().getStartTime();
		try (Stream<Path> reports = Files.find(Path.of(args[0]), 6,
				(file, attributes) -> file.getFileName().toString().matches("TEST-.*\\.xml")
						&& attributes.lastModifiedTime().toMillis() >= buildStartedAt)) {
			List<Path> ran = reports.toList();
			String summary = ran.isEmpty() ? "" : leftOut(Path.of(args[0]), args[1]) + skipped(ran);
			// After Maven's last line, by when its System.out and this thread's group are
			// gone.
			PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true);
			ThreadGroup mavens = Thread.currentThread().getThreadGroup().getParent();
			Runtime.getRuntime().addShutdownHook(new Thread(mavens, () -> out.print(summary)));
		}
	}

	private static String leftOut(Path root, String excluded) throws IOException {
		String text = "";
		if (excluded.contains("slow")) {
			text += "\nLEFT OUT as slow: most of the simulations' seeds, and these, in whole or in part:\n"
					+ wrap(tagged("slow", root)) + "\nTo add them: mvn verify -Dthorough\n";
		}
		if (excluded.contains("long")) {
			text += "\nLEFT OUT as long:\n" + wrap(tagged("long", root))
					+ "\nTo add them: mvn verify -Dthorough -DexcludedGroups=none\n";
		}
		return text;
	}

	// JUnit drops these before it runs anything, so they are in no report.
	private static Set<String> tagged(String tag, Path root) throws IOException {
		Set<String> suites = new TreeSet<>();
		try (Stream<Path> modules = Files.walk(root, 2)) {
			for (Path tests : modules.map((module) -> module.resolve("src/test/java")).filter(Files::exists).toList()) {
				try (Stream<Path> files = Files.walk(tests)) {
					files.filter(Files::isRegularFile)
						.filter((file) -> Waits.get(() -> Files.readString(file)).contains("@Tag(\"" + tag + "\")"))
						.forEach((file) -> suites.add(file.getFileName().toString().replace(".java", "")));
				}
			}
		}
		return suites;
	}

	private static String wrap(Set<String> suites) {
		return String.join(", ", suites).replaceAll("(.{1,100})(?: |$)", "    $1\n");
	}

	private static String skipped(List<Path> reports) throws Exception {
		Map<String, Set<String>> suitesByReason = new TreeMap<>();
		for (Path report : reports) {
			Element suite = DocumentBuilderFactory.newInstance()
				.newDocumentBuilder()
				.parse(report.toFile())
				.getDocumentElement();
			reasons(suite).forEach((reason) -> suitesByReason.computeIfAbsent(reason, (key) -> new TreeSet<>())
				.add(ClassUtils.getShortName(suite.getAttribute("name"))));
		}
		if (suitesByReason.isEmpty()) {
			return "";
		}
		StringBuilder text = new StringBuilder("\nNOT RUN on this machine, in whole or in part:\n");
		suitesByReason.forEach((reason, suites) -> text.append("\n  " + reason + "\n").append(wrap(suites)));
		return text + "\nTo run them all, as root on Debian or Ubuntu with micromamba: .ci/run\n";
	}

	private static Stream<String> reasons(Element suite) {
		if (suite.getElementsByTagName("testcase").getLength() == 0) {
			// The report of a suite that gives up before its first test has no reason.
			return Stream.of("These found something missing while they were set up.");
		}
		NodeList skips = suite.getElementsByTagName("skipped");
		// One that a property turns on has no text, and is not missed.
		return IntStream.range(0, skips.getLength())
			.mapToObj((i) -> skips.item(i).getTextContent())
			.flatMap((trace) -> trace.lines().limit(1))
			.map((line) -> line.replaceFirst("^[\\w.]+Exception: ", ""));
	}

}
