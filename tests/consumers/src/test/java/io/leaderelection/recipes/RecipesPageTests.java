package io.leaderelection.recipes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each listing on the page is the file that the comment above it names, less its imports.
 */
class RecipesPageTests {

	private static final Pattern LISTING = Pattern.compile("(?ms)(?:^<!-- (\\S+) -->\n)?^```\\w*\n(.*?)^```$");

	@Test
	void everyListingIsItsSource() throws IOException {
		List<MatchResult> listings = LISTING.matcher(read(Path.of("../../docs/recipes.md"))).results().toList();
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
			String source = read(Path.of("src/test", folder, name)).replaceAll("(?m)^(package|import) .*\n", "");
			assertThat(listing.group(2)).as(name).isEqualTo(source.stripLeading().replace("\t", "    "));
		}
	}

	private static String read(Path file) throws IOException {
		return Files.readString(file).replace("\r\n", "\n");
	}

}
