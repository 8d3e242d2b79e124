package io.leaderelection.recipes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each listing on the page is the file that the comment above it names, less its imports.
 */
class RecipesPageTests {

	private static final Pattern LISTING = Pattern.compile("(?ms)(?:^<!-- (\\S+) -->\n)?^```\\w*\n(.*?)^```$");

	@ParameterizedTest
	@ValueSource(strings = { "recipes.md", "controllers.md" })
	void everyListingIsItsSource(String page) throws IOException {
		List<MatchResult> listings = LISTING.matcher(read(Path.of("../../docs", page))).results().toList();
		check(listings);
	}

	@Test
	void soIsEveryNamedOneOnThePageOnTesting() throws IOException {
		check(LISTING.matcher(read(Path.of("../../docs/testing.md")))
			.results()
			.filter((listing) -> listing.group(1) != null)
			.toList());
	}

	private static void check(List<MatchResult> listings) throws IOException {
		assertThat(listings).isNotEmpty();
		for (MatchResult listing : listings) {
			String name = listing.group(1);
			assertThat(name).as("The name of the source of%n%s", listing.group(2)).isNotNull();
			String folder = name.endsWith(".java") ? "java/io/leaderelection/recipes" : "resources/recipes";
			Path file = name.contains("/") ? Path.of("../..", name) : Path.of("src/test", folder, name);
			String source = read(file).replaceAll("(?m)^(package|import) .*\n", "");
			assertThat(listing.group(2)).as(name).isEqualTo(source.stripLeading().replace("\t", "    "));
		}
	}

	private static String read(Path file) throws IOException {
		return Files.readString(file).replace("\r\n", "\n");
	}

}
