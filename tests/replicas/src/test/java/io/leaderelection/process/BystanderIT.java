package io.leaderelection.process;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Dependencies;
import io.leaderelection.harness.Jdk;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Adding the starter changes nothing else. Each application in
 * {@code src/test/bystanders} runs without it, and with it as the leader, and all that is
 * not ours must be the same.
 */
@Tag("slow")
class BystanderIT {

	private static final Path SOURCES = Project.ROOT.resolve("tests/replicas/src/test/bystanders/bystander");

	private static final String BOOT_3 = "3.5.16";

	private static final String STARTER = "org.springframework.boot:spring-boot-starter-";

	/** The health groups are wrapped to hold the election. Their answers are compared. */
	private static final Pattern OURS = Pattern
		.compile("(bean|condition) .*io\\.leaderelection\\..*|bean healthEndpointGroups .*");

	private static final List<String> HIDDEN_FIELDS = List.of("GET /account as application/yaml: 406",
			"GET /account as application/json: 200 {\"name\":\"Ann\"}", "POST application/yaml: 415",
			"POST application/json: 200 admin: false");

	private static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private static Map<Dependencies, List<Path>> jars;

	static Stream<Kind> kinds() {
		return Stream.of(BOOT_3, "4.2.0")
			.flatMap((boot) -> Stream.of(
					new Kind(boot, List.of("Web", "Accounts"), List.of(STARTER + "web"),
							List.of("RestTemplate sends application/json", "RestClient sends application/json")),
					new Kind(boot, List.of("WebFlux", "Accounts"), List.of(STARTER + "webflux"), List.of()),
					new Kind(boot, List.of("Jpa"), List.of(STARTER + "data-jpa", STARTER + "json", "com.h2database:h2"),
							List.of("old row N1", "new row {\"post_code\":\"N1\"}")),
					new Kind(boot, List.of("Kafka"),
							List.of(boot.equals(BOOT_3) ? "org.springframework.kafka:spring-kafka" : STARTER + "kafka"),
							List.of("listener runs true"))));
	}

	@BeforeAll
	static void resolve() {
		jars = Dependencies.resolve(kinds().flatMap((kind) -> Stream.of(kind.without(), kind.with())).toList());
	}

	@ParameterizedTest
	@MethodSource("kinds")
	void nothingElseChanges(Kind kind) {
		Path classes = compile(kind);
		try (Arena arena = new Arena()) {
			CompletableFuture<Set<String>> alone = CompletableFuture
				.supplyAsync(() -> observe(kind, kind.without(), classes, arena));
			Set<String> after = observe(kind, kind.with(), classes, arena);
			Set<String> before = alone.join();
			assertThat(before).containsAll(kind.expected()).containsAll(kind.isServer() ? HIDDEN_FIELDS : List.of());
			assertThat(missing("- ", before, after) + missing("+ ", after, before)).isEmpty();
		}
	}

	private static String missing(String sign, Set<String> facts, Set<String> from) {
		return facts.stream()
			.filter((fact) -> !from.contains(fact))
			.map((fact) -> "\n" + sign + fact)
			.collect(Collectors.joining());
	}

	private static Path compile(Kind kind) {
		Path classes = Project.newDirectory("bystander");
		Stream<Path> sources = Stream.concat(Stream.of("Bystander"), kind.files().stream())
			.map((name) -> Waits.get(() -> {
				String source = Files.readString(SOURCES.resolve(name + ".java"));
				return Files.writeString(classes.resolve(name + ".java"),
						kind.boot().equals(BOOT_3) ? source.replace("tools.jackson", "com.fasterxml.jackson") : source);
			}));
		Jdk.compile(sources, Dependencies.classpath(classes, jars.get(kind.without())), classes);
		return classes;
	}

	private static Set<String> observe(Kind kind, Dependencies project, Path classes, Arena arena) {
		Application application = new Application(Dependencies.classpath(classes, jars.get(project)),
				"bystander.Bystander", List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"),
				List.of("--spring.main.keep-alive=true", "--spring.kafka.bootstrap-servers=127.0.0.1:1",
						"--management.endpoints.web.exposure.include=health,metrics,mappings",
						Application.NO_NETTY_KEEP_ALIVE));
		String name = project.equals(kind.with()) ? "with" : "without";
		ProcessBuilder process = application.process(arena.environment(name, null));
		process.environment().remove(Application.PROBES);
		Replica replica = arena.start(name, process, null);
		replica.awaitOutput("That is all");
		if (project.equals(kind.with())) {
			replica.awaitOutput(" granted to with");
		}
		Set<String> facts = new TreeSet<>();
		replica.output()
			.lines()
			.filter((line) -> line.startsWith("FACT "))
			.forEach((line) -> facts.add(line.substring("FACT ".length())));
		facts.removeIf(OURS.asMatchPredicate());
		jars.get(project)
			.stream()
			.filter((jar) -> !jar.getFileName().toString().startsWith("leader-election-"))
			.forEach((jar) -> facts.add("jar " + jar.getFileName()));
		if (kind.isServer()) {
			answers(replica).forEach((request, answer) -> facts.add(request + ": " + answer));
		}
		return facts;
	}

	private static Map<String, String> answers(Replica replica) {
		Map<String, String> answers = new TreeMap<>();
		for (String type : List.of("application/json", "application/yaml", "application/xml", "*/*")) {
			for (String path : List.of("/account", "/broken", "/missing", "/actuator", "/actuator/health",
					"/actuator/health/liveness", "/actuator/health/readiness")) {
				ask(answers, "GET " + path + " as " + type,
						HttpRequest.newBuilder(replica.uri(path)).header("Accept", type));
			}
		}
		// JSON is YAML too.
		for (String type : List.of("application/json", "application/yaml")) {
			ask(answers, "POST " + type,
					HttpRequest.newBuilder(replica.uri("/account"))
						.header("Content-Type", type)
						.POST(HttpRequest.BodyPublishers.ofString("{\"admin\": true}")));
		}
		return answers;
	}

	private static void ask(Map<String, String> answers, String name, HttpRequest.Builder builder) {
		HttpRequest request = builder.timeout(Duration.ofSeconds(30)).build();
		HttpResponse<String> response = Waits.get(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()));
		String body = sorted(response.body().replace(request.uri().getAuthority(), "host"));
		// An error's body has the time in it.
		answers.put(name, response.statusCode() + ((response.statusCode() == 200) ? " " + body : ""));
		answers.put(name + " has headers",
				response.headers().map().keySet() + " " + response.headers().allValues("Content-Type"));
	}

	/** Actuator lists its links in any order. */
	private static String sorted(String body) {
		ObjectMapper json = new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);
		return body.startsWith("{") ? Waits.get(() -> json.writeValueAsString(json.readValue(body, Map.class))) : body;
	}

	/**
	 * An application.
	 *
	 * @param boot Boot's version
	 * @param files its sources
	 * @param artifacts its dependencies, besides Actuator
	 * @param expected facts that show that it does what it is meant to
	 */
	record Kind(String boot, List<String> files, List<String> artifacts, List<String> expected) {

		Dependencies without() {
			return new Dependencies(this.boot, this.artifacts).and(STARTER + "actuator");
		}

		Dependencies with() {
			return without().and(Dependencies.STARTER);
		}

		boolean isServer() {
			return this.files.contains("Accounts");
		}

		@Override
		public String toString() {
			return this.files.get(0) + " on Boot " + this.boot;
		}

	}

}
