package io.leaderelection.simulation;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import javax.tools.ToolProvider;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Shows that the simulation has teeth. Each case compiles the source with one safety rule
 * taken out, and expects a seed to catch it.
 */
class MutationTests {

	private static final int MOST_SEEDS = 30_000;

	@TempDir
	Path directory;

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~',
			textBlock = """
							writes are compare-and-set ~ ApiServer ~ !Objects.equals(base, this.stored) ~ false ~ two leaders
							a read extends nothing ~ Elector ~ request.kind() == Kind.ACQUIRE || request.kind() == Kind.RENEW ~ true ~ two leaders
							a term counts from the send ~ Elector ~ request.sentAt() + this.timings.renewDeadline() ~ now + this.timings.renewDeadline() ~ two leaders
							a term ends at the renew deadline ~ Elector ~ this.timings.renewDeadline() ~ this.timings.leaseDuration() ~ two leaders
							validity reads the clock ~ LeaseTerm ~ this.clock.getAsLong() < deadline ~ deadline != ENDED ~ two leaders
							an ended term stays ended ~ LeaseTerm ~ (current == ENDED) ? ENDED : deadline ~ deadline ~ revived
							revocation has a timer ~ Elector ~ isHolding() && now >= phaseEndsAt() ~ false ~ is not revoked
							a displaced leader revokes ~ Elector ~ isHolding() && this.view.displacesSelf() ~ false ~ two leaders
							a write that was overtaken grants nothing ~ Elector ~ !this.view.wasDisplacedAfter(version) ~ true ~ two leaders
					the record's duration counts ~ LeaseView ~ next.durationSeconds() > 0 ~ false ~ two leaders
							a change restarts the wait ~ LeaseView ~ lease.fingerprint() ~ lease.holder() ~ two leaders
							every renewal is a change ~ Elector ~ ++this.serial ~ this.serial ~ two leaders
							a deletion is waited out ~ LeaseView ~ next != null && next.isReleased() ~ next == null || next.isReleased() ~ two leaders
							a cleared holder is no release ~ LeaseView ~ next != null && next.isReleased() ~ next != null ~ two leaders
							one's own name frees nothing ~ LeaseView ~ && this.lease.holderSignature() != null ~ && true ~ two leaders
							the term ends before the release ~ Elector ~ .end(); this.term = null; ~ ; this.term = null; ~ two leaders
							the release waits for the work ~ Elector ~ this.phase = Phase.DRAINING; ~ beginRelease(now); ~ releases while its work runs
							a new term waits for the old work ~ Elector ~ this.term != null || isRetired() ~ isRetired() ~ beside its last one's work
							the token is the resource version ~ Elector ~ new LeaseTerm(version, ~ new LeaseTerm(this.serial, ~ token did not grow
							an exit must be the holder's container's ~ ContainerExit ~ return sameContainer && ~ return ~ two leaders
							an unknown status is no exit ~ ContainerExit ~ && witnessed ~ && true ~ two leaders
							the holder must have lived in that container ~ ContainerExit ~ && holderRanInIt ~ && true ~ two leaders
							a former holder's container is ignored ~ LeaseView ~ this.lease.holderSignature() : null ~ this.lease.signature() : null ~ two leaders
							""",
			quoteCharacter = '`')
	void theSimulationFailsWithout(String rule, String type, String code, String mutation, String violation)
			throws Exception {
		compile(type, code, mutation);
		try (URLClassLoader loader = new URLClassLoader(
				new URL[] { url(this.directory), url(Path.of("target/classes")), url(Path.of("target/test-classes")) },
				ClassLoader.getPlatformClassLoader())) {
			Method run = loader.loadClass(Simulation.class.getName()).getMethod("run", long.class);
			assertThat(LongStream.rangeClosed(1, MOST_SEEDS)
				.mapToObj((seed) -> verdict(run, seed))
				.filter((verdict) -> verdict.contains(violation))
				.findFirst()).as("a seed that ends in '%s'", violation).isPresent();
		}
	}

	private String verdict(Method run, long seed) {
		Throwable failure = catchThrowable(() -> run.invoke(null, seed));
		return (failure != null) ? failure.getCause().getMessage().lines().findFirst().orElseThrow() : "";
	}

	private void compile(String type, String code, String mutation) throws IOException {
		String folder = type.equals("ApiServer") ? "src/test/java/io/leaderelection/simulation"
				: "src/main/java/io/leaderelection/election";
		String source = Files.readString(Path.of(folder, type + ".java"));
		Pattern rule = Pattern
			.compile(Stream.of(code.split(" ")).map(Pattern::quote).collect(Collectors.joining("\\s+")));
		assertThat(rule.matcher(source).results()).as("places with '%s'", code).hasSize(1);
		Path mutant = Files.writeString(this.directory.resolve(type + ".java"),
				rule.matcher(source).replaceFirst(Matcher.quoteReplacement(mutation)));
		assertThat(
				ToolProvider.getSystemJavaCompiler()
					.run(null, null, null, "-proc:none", "-d", this.directory.toString(), "-cp", "target/classes"
							+ File.pathSeparator + "target/test-classes" + File.pathSeparator + jspecify(),
							mutant.toString()))
			.isZero();
	}

	private static String jspecify() {
		return Path.of(URI.create(Nullable.class.getProtectionDomain().getCodeSource().getLocation().toString()))
			.toString();
	}

	private static URL url(Path path) throws IOException {
		return path.toUri().toURL();
	}

}
