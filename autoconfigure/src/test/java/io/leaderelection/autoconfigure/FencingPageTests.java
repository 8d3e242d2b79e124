package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the SQL of the page on fencing, with tokens from real terms.
 */
class FencingPageTests {

	@AutoClose
	private Connection database;

	private String write;

	private String reset;

	private String addGeneration;

	private String writeInGeneration;

	@BeforeEach
	void readPage() throws IOException, SQLException {
		String page = Files.readString(Path.of("../docs/fencing.md"));
		List<String> blocks = find("(?s)```sql(.+?)```", page);
		assertThat(blocks).hasSize(6);
		this.write = blocks.get(0);
		this.reset = blocks.get(3);
		this.addGeneration = blocks.get(4);
		this.writeInGeneration = blocks.get(5);
		this.database = DriverManager.getConnection("jdbc:h2:mem:");
		execute("CREATE TABLE job (id INT, state VARCHAR, fencing_token %s)"
			.formatted(find("the column as `(.+?)`", page).get(0)));
		execute("INSERT INTO job (id) VALUES (7)");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aResetLetsLowTokensInAndFencesAgain(boolean electionOn) throws SQLException {
		assertFences(this.write, 0, twoTerms(true, 400));
		List<Long> low = twoTerms(electionOn, 0);
		assertThat(accepts(this.write, 0, low.get(1))).isFalse();
		execute(this.reset);
		assertFences(this.write, 0, low);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aNewGenerationLetsLowTokensInAndShutsOutTheOldOnes(boolean electionOn) throws SQLException {
		List<Long> high = twoTerms(true, 400);
		assertFences(this.write, 0, high);
		execute(this.addGeneration);
		List<Long> low = twoTerms(electionOn, 0);
		assertThat(accepts(this.writeInGeneration, 0, low.get(1))).isFalse();
		assertFences(this.writeInGeneration, 1, low);
		assertThat(accepts(this.writeInGeneration, 0, high.get(1))).isFalse();
	}

	private void assertFences(String sql, int generation, List<Long> tokens) throws SQLException {
		assertThat(accepts(sql, generation, tokens.get(0))).isTrue();
		assertThat(accepts(sql, generation, tokens.get(1))).isTrue();
		assertThat(accepts(sql, generation, tokens.get(1))).as("the same term again").isTrue();
		assertThat(accepts(sql, generation, tokens.get(0))).as("the earlier term's late write").isFalse();
	}

	private static List<Long> twoTerms(boolean electionOn, int earlierWrites) {
		List<Long> tokens = new CopyOnWriteArrayList<>();
		try (StubApiServer cluster = new StubApiServer()) {
			IntStream.range(0, earlierWrites).forEach((write) -> cluster.setHolder("", 1));
			(electionOn ? Contexts.on(cluster) : Contexts.off())
				.withBean(LeaderTask.class, () -> (term) -> tokens.add(term.fencingToken()))
				.run((context) -> {
					Contexts.await().until(() -> tokens.size() == 1);
					context.getBean(Leadership.class).stepDown();
					Contexts.await().until(() -> tokens.size() == 2);
				});
		}
		return tokens;
	}

	private boolean accepts(String sql, int generation, long token) throws SQLException {
		return execute(sql.replace(":id", "7")
			.replace(":state", "'done'")
			.replace(":generation", Integer.toString(generation))
			.replace(":token", Long.toString(token))) == 1;
	}

	private int execute(String sql) throws SQLException {
		try (Statement statement = this.database.createStatement()) {
			return statement.executeUpdate(sql);
		}
	}

	private static List<String> find(String regex, String page) {
		return Pattern.compile(regex).matcher(page).results().map((match) -> match.group(1)).toList();
	}

}
