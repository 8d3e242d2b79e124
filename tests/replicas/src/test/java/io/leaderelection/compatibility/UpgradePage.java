package io.leaderelection.compatibility;

import java.nio.file.Files;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

/**
 * The steps that lead from the last release to this build.
 */
final class UpgradePage {

	private static final Pattern CODE = Pattern.compile("`[^`]+`");

	private UpgradePage() {
	}

	/** Whether one step has all these names, as code. */
	static boolean hasStepFor(String... names) {
		String page = Waits.get(() -> Files.readString(Project.ROOT.resolve("docs/upgrading.md")));
		return page.split("## From " + Version.LAST)[1].split("\n## ")[0].lines().anyMatch((step) -> {
			String code = String.join(" ", CODE.matcher(step).results().map(MatchResult::group).toList());
			return Stream.of(names).allMatch((name) -> hasWord(code, name));
		});
	}

	static boolean hasWord(String text, String word) {
		return Pattern.compile("(?<![\\w-])" + Pattern.quote(word) + "(?![\\w-])").matcher(text).find();
	}

}
