package io.leaderelection;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ManualLinksTests {

	private static final Path README = Path.of("../README.md");

	private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)[^)]*\\)");

	private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

	@Test
	void everyRelativeLinkAndAnchorResolves() throws IOException {
		List<String> broken = new ArrayList<>();
		for (Path page : Stream.concat(Stream.of(README), pages().stream()).toList()) {
			for (String link : find(RELATIVE_LINK, prose(page))) {
				if (!resolves(page, link)) {
					broken.add(page.getFileName() + ": " + link);
				}
			}
		}
		assertThat(broken).isEmpty();
	}

	@Test
	void theReadmesTableListsEveryPage() throws IOException {
		assertThat(find(RELATIVE_LINK, prose(README).split("## Documentation")[1]))
			.containsAll(pages().stream().map((page) -> "docs/" + page.getFileName()).toList());
	}

	private static boolean resolves(Path page, String link) throws IOException {
		String[] parts = link.split("#", 2);
		Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
		return Files.exists(target) && (parts.length == 1 || anchors(target).contains(parts[1]));
	}

	/** As GitHub makes them, which numbers a repeated heading. */
	private static Set<String> anchors(Path page) throws IOException {
		Set<String> anchors = new HashSet<>();
		for (String heading : find(HEADING, prose(page))) {
			String base = heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N} _-]", "").replace(' ', '-');
			String anchor = base;
			for (int repeat = 1; !anchors.add(anchor); repeat++) {
				anchor = base + "-" + repeat;
			}
		}
		return anchors;
	}

	private static List<Path> pages() throws IOException {
		try (Stream<Path> files = Files.list(README.resolveSibling("docs"))) {
			return files.filter((file) -> file.toString().endsWith(".md")).toList();
		}
	}

	private static String prose(Path page) throws IOException {
		return Files.readString(page).replaceAll("(?s)```.*?```", "");
	}

	private static List<String> find(Pattern pattern, String text) {
		return pattern.matcher(text).results().map((match) -> match.group(1)).toList();
	}

}
