package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;

import io.leaderelection.TestLeadership;
import io.leaderelection.forwarding.Owners.Owner;
import io.leaderelection.forwarding.http.Headers;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Sinks;

import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Two replicas, of which the front one follows. Most cases compare its answer with the
 * owner's own.
 */
@Tag("slow")
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ForwardingContract {

	private static final String USER = "Basic " + HttpHeaders.encodeBasicAuth("ann", Server.PASSWORD, null);

	private final Server owner;

	private final Server front;

	private final HttpClient http;

	private final SocketFactory sockets;

	private final String base;

	private final int ownRefusal;

	/** With the defaults of a pod. */
	ForwardingContract(WebApplicationType type) {
		this(type, Server.CatchAll.class, 503, "", null, "server.forward-headers-strategy=native");
	}

	/** With TLS, a context path, and a handler of the application's for refusals. */
	ForwardingContract(WebApplicationType type, Identity identity) {
		this(type, Server.Named.class, 409, "/shop", identity.trustingIt(), "server.forward-headers-strategy=framework",
				"server.servlet.context-path=/shop", "spring.webflux.base-path=/shop", "server.http2.enabled=true",
				"server.ssl.key-store=" + identity.store(), "server.ssl.key-store-password=" + Server.PASSWORD);
	}

	private ForwardingContract(WebApplicationType type, Class<?> advice, int ownRefusal, String base, SSLContext tls,
			String... properties) {
		this.owner = new Server(type, advice, properties);
		this.front = new Server(type, advice, properties);
		this.http = (tls != null) ? HttpClient.newBuilder().sslContext(tls).build() : HttpClient.newHttpClient();
		this.sockets = (tls != null) ? tls.getSocketFactory() : SocketFactory.getDefault();
		this.base = base;
		this.ownRefusal = ownRefusal;
	}

	@BeforeEach
	void reset() {
		this.owner.lead();
		this.front.follow();
		this.front.wiring().holder = this.owner.asOwner();
		for (Server server : List.of(this.owner, this.front)) {
			server.runs().clear();
			server.wiring().keys.clear();
			server.wiring().leaving = false;
			server.bean(Server.CatchAll.class).calls.set(0);
		}
	}

	@AfterAll
	void stop() {
		this.front.close();
		this.owner.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE" })
	void theRequestAndTheAnswerArriveWhole(String method) throws Exception {
		byte[] body = new byte[method.startsWith("P") ? Server.MAX_BODY : 0];
		new Random(1).nextBytes(body);
		String target = "/echo/a%20b/%C3%A9+:x?dryRun=true&q=%26%2B+&q&empty=";
		HttpResponse<String> answer = sameFromBoth(target,
				(request) -> request.method(method, BodyPublishers.ofByteArray(body))
					.headers("X-Many", "1", "X-Many", "2", "Cookie", "c=1", "Content-Type",
							"application/octet-stream"));
		assertThat(answer.statusCode()).isEqualTo(201);
		if (!method.equals("HEAD")) {
			assertThat(answer.body())
				.startsWith(method + " " + this.base + target.replace('?', ' ') + " ann [1, 2] c=1");
		}
		assertThat(this.owner.runs()).hasSize(2);
		assertThat(this.front.wiring().keys).containsOnly("a b");
	}

	@ParameterizedTest
	@ValueSource(ints = { 204, 304, 307, 401, 500, 503 })
	void anyStatusIsPassedOnAndNothingIsRepeated(int status) throws Exception {
		assertThat(sameFromBoth("/status/" + status, (request) -> request.POST(BodyPublishers.ofString("unread")))
			.statusCode()).isEqualTo(status);
		assertThat(this.owner.runs()).containsExactly("status null", "status child of http.server.requests");
		assertThat(this.front.wiring().keys).containsOnly("leader");
	}

	@Test
	void theKeyMayComeFromTheBodyTheQueryAHeaderAndTheUser() throws Exception {
		String order = "{\"tenant\":\"t\",\"items\":[\"é\"]}";
		assertThat(sameFromBoth("/json?region=r",
				(request) -> request.POST(ofUnknownLength(order.getBytes(StandardCharsets.UTF_8)))
					.headers("Content-Type", "application/json", "Shelf", "s"))
			.body()).isEqualTo(order);
		assertThat(this.front.wiring().keys).containsOnly("trsann");
	}

	@Test
	void aFormThatHasBeenParsedIsPassedOn() throws Exception {
		assertThat(
				sameFromBoth("/form?items=query",
						(request) -> request.POST(BodyPublishers.ofString("tenant=t&items=%C3%A9+%26&items=b"))
							.header("Content-Type", "application/x-www-form-urlencoded"))
					.body())
			.contains("\"é &\",\"b\"]");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void soIsAnUpload(boolean withLength) throws Exception {
		byte[] body = """
				--cut
				Content-Disposition: form-data; name="tenant"

				t
				--cut
				Content-Disposition: form-data; name="file"; filename="é.bin"
				Content-Type: image/png

				\0
				--
				--cut--
				""".replace("\n", "\r\n").getBytes(StandardCharsets.UTF_8);
		assertThat(sameFromBoth("/upload",
				(request) -> request.POST(withLength ? BodyPublishers.ofByteArray(body) : ofUnknownLength(body))
					.header("Content-Type", "multipart/form-data; boundary=\"cut\""))
			.body()).isEqualTo("é.bin image/png 000d0a2d2d");
	}

	@Test
	void aPublisherThatIsRefusedLaterIsForwardedToo() throws Exception {
		assertThat(sameFromBoth("/later/t", (request) -> request.POST(BodyPublishers.ofString("text"))).body())
			.isEqualTo("text");
	}

	@Test
	void anAnswerMayBeLargerThanABody() throws Exception {
		assertThat(this.http.send(to(this.front, "/large").build(), BodyHandlers.ofByteArray()).body())
			.isEqualTo(this.owner.bean(Handlers.class).large());
		assertThat(this.front.wiring().keys).containsOnly("fixed");
	}

	@Test
	void theHandlerSeesWhatTheClientAskedForAndFromWhere() throws Exception {
		assertThat(send(to(this.front, "/origin")).body())
			.isEqualTo(this.front.address + this.base + "/origin from 127.0.0.1");
		assertThat(sameFromBoth("/origin",
				(request) -> request.headers("X-Forwarded-For", "203.0.113.7", "X-Forwarded-Proto", "https",
						"X-Forwarded-Host", "shop.example", "X-Forwarded-Port", "8443"))
			.body()).isEqualTo("https://shop.example:8443" + this.base + "/origin from 203.0.113.7");
	}

	@Test
	void eventsArriveOneByOneAndTheOwnerLearnsThatTheClientHasLeft() throws Exception {
		Sinks.Many<String> events = this.owner.bean(Handlers.class).newEvents();
		try (BufferedReader stream = subscribe(events)) {
			events.tryEmitNext("second");
			assertThat(stream.lines().filter(StringUtils::hasText).findFirst().orElseThrow()).endsWith("second");
		}
		await().until(() -> {
			events.tryEmitNext("more");
			return this.owner.runs().contains("cancelled");
		});
	}

	@ParameterizedTest
	@EnumSource
	void aStreamThatBreaksDoesNotPassForWhole(HttpClient.Version version) throws Exception {
		try (ServerSocket crashing = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
			this.front.wiring().holder = new Owner(URI.create("http://127.0.0.1:" + crashing.getLocalPort()), null);
			CompletableFuture<HttpResponse<InputStream>> answer = this.http
				.sendAsync(to(this.front, "/events/t").version(version).build(), BodyHandlers.ofInputStream());
			try (Socket socket = crashing.accept()) {
				socket.getOutputStream()
					.write("HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n"
						.getBytes(StandardCharsets.UTF_8));
				assertThat(answer.join().body().read()).isEqualTo('a');
			}
			assertThatThrownBy(answer.join().body()::readAllBytes).isInstanceOf(IOException.class);
		}
	}

	private BufferedReader subscribe(Sinks.Many<String> events) throws Exception {
		events.tryEmitNext("first");
		BufferedReader stream = new BufferedReader(new InputStreamReader(
				this.http.send(to(this.front, "/events/t").build(), BodyHandlers.ofInputStream()).body(),
				StandardCharsets.UTF_8));
		assertThat(stream.readLine()).endsWith("first");
		return stream;
	}

	@Test
	void aStrangerIsTurnedAwayByTheFirstReplica() throws Exception {
		assertThat(send(to(this.front, "/status/200").setHeader("Authorization", "none")).statusCode()).isEqualTo(401);
		assertThat(this.front.wiring().keys).isEmpty();
	}

	@Test
	void generatedRequestsAreSeenAndAnsweredAsIfDirect() throws Exception {
		new GeneratedRequests(this.sockets, this.base).compare(this.owner, this.front);
	}

	@ParameterizedTest
	@ValueSource(strings = { "/local", "/local/later" })
	void aHandlerDoesNotRunIfTheReplicasWorkOutDifferentKeys(String target) throws Exception {
		long before = this.front.count("other-key");
		assertThat(send(to(this.front, target).POST(BodyPublishers.noBody())).statusCode()).isEqualTo(503);
		assertThat(this.owner.runs()).isEmpty();
		assertThat(this.front.count("other-key")).isEqualTo(before + 1);
		assertThat(send(to(this.owner, target).POST(BodyPublishers.noBody())).body()).isEqualTo("ran");
	}

	@Test
	void aClientGainsNothingByASeal() throws Exception {
		ClientView claimed = new ClientView("HTTP/1.1", "https", true, "admin", 443, "", "10.0.0.1", "10.0.0.1", 1);
		String seal = new Secret("guess").seal(new Envelope("1", 1 << 20, "", claimed, new Headers()).fields());
		for (Server server : List.of(this.owner, this.front)) {
			assertThat(send(to(server, "/status/200").header(Marks.SEAL, seal)).statusCode()).isEqualTo(400);
		}
		assertThat(this.owner.runs()).isEmpty();
	}

	@Test
	void aSessionThatAFilterStartsHasOneCookieAndThatIsTheOwners() throws Exception {
		List<String> cookies = send(to(this.front, "/session")).headers().allValues("Set-Cookie");
		assertThat(cookies).hasSize(1);
		assertThat(send(to(this.owner, "/session").header("Cookie", cookies.get(0).split(";")[0])).headers()
			.allValues("Set-Cookie")).isEmpty();
	}

	@Test
	void aHeadJustUnderTheServersLimitIsServed() throws Exception {
		assertThat(sameFromBoth("/status/200", (request) -> request.header("X-Token", "t".repeat(7900))).statusCode())
			.isEqualTo(200);
	}

	@Test
	void aHeldRequestPassesTheOwnersFiltersTwice() throws Exception {
		this.owner.follow();
		int before = this.owner.bean(Mirror.class).filtered().get();
		CompletableFuture<HttpResponse<String>> held = this.http.sendAsync(to(this.front, "/status/200").build(),
				BodyHandlers.ofString());
		await().until(() -> this.front.wiring().keys.size() > 10);
		this.owner.lead();
		assertThat(held.join().statusCode()).isEqualTo(200);
		assertThat(this.owner.bean(Mirror.class).filtered().get() - before).isBetween(1, 2);
	}

	@Test
	void aStoppingReplicaEndsTheStreamsThatItPassesOn() throws Exception {
		try (BufferedReader stream = subscribe(this.owner.bean(Handlers.class).newEvents())) {
			this.front.bean(Forwarder.class).stop();
			assertThat(stream.lines().filter(StringUtils::hasText)).isEmpty();
		}
		finally {
			this.front.bean(Forwarder.class).start();
		}
	}

	@Test
	void aPodThatIsBeingDeletedClosesEachConnectionAfterItsAnswer() throws Exception {
		for (Server server : List.of(this.owner, this.front)) {
			assertThat(send(to(server, "/status/200").version(HttpClient.Version.HTTP_1_1)).headers()
				.allValues("Connection")).doesNotContain("close");
			server.wiring().leaving = true;
			for (String target : List.of("/status/200", "/large", "/actuator/health")) {
				assertThat(readUntilClosed(server, target)).startsWith("HTTP/1.1 200")
					.containsIgnoringCase("\r\nConnection: close\r\n");
				assertThat(send(to(server, target)).statusCode()).as("with HTTP/2 too").isEqualTo(200);
			}
		}
	}

	private String readUntilClosed(Server server, String target) throws IOException {
		try (Socket socket = this.sockets.createSocket(server.address.getHost(), server.address.getPort())) {
			socket.setSoTimeout(20_000);
			socket.getOutputStream()
				.write("GET %s HTTP/1.1\r\nHost: shop\r\nAuthorization: %s\r\n\r\n".formatted(this.base + target, USER)
					.getBytes(StandardCharsets.US_ASCII));
			return new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
		}
	}

	@AfterEach
	void nothingStaysReserved() {
		await().until(() -> this.front.bean(Forwarder.class).isIdle() && this.owner.bean(Forwarder.class).isIdle());
	}

	@Test
	void whatCannotBeKeptIsRefusedExceptByTheOwner() throws Exception {
		long before = this.front.count("unsuitable");
		byte[] body = new byte[Server.MAX_BODY + 1];
		// Over HTTP/2, the JDK's client hangs if its body is left unread.
		for (BodyPublisher tooLarge : List.of(BodyPublishers.ofByteArray(body), ofUnknownLength(body))) {
			for (String target : List.of("/echo/t", "/status/201")) {
				HttpResponse<String> refusal = send(
						to(this.front, target).version(HttpClient.Version.HTTP_1_1).POST(tooLarge));
				assertThat(refusal.statusCode()).isEqualTo(503);
				assertThat(refusal.headers().firstValue("Retry-After")).contains("1");
				assertThat(
						send(to(this.owner, target).version(HttpClient.Version.HTTP_1_1).POST(tooLarge)).statusCode())
					.isEqualTo(201);
			}
		}
		assertThat(this.owner.runs()).hasSize(4);
		assertThat(this.front.count("unsuitable")).isEqualTo(before + 4);
	}

	@Test
	void aHandlerThatHasRunIsNeverForwarded() throws Exception {
		assertThat(send(to(this.front, "/unguarded").POST(BodyPublishers.noBody())).statusCode())
			.isEqualTo(this.ownRefusal);
		this.front.bean(TestLeadership.class).grant();
		assertThat(send(to(this.front, "/nested").POST(BodyPublishers.noBody())).statusCode())
			.isEqualTo(this.ownRefusal);
		assertThat(this.front.runs()).containsExactly("unguarded", "nested");
		assertThat(this.front.wiring().keys).isEmpty();
	}

	@Test
	void norIsOneWhoseCallForAnotherKeyIsRefused() throws Exception {
		this.front.bean(TestLeadership.class).grant();
		assertThat(send(to(this.front, "/transfer").POST(BodyPublishers.noBody())).statusCode())
			.isEqualTo(this.ownRefusal);
		assertThat(this.front.runs()).containsExactly("debit");
		assertThat(this.owner.runs()).isEmpty();
	}

	@Test
	void norIsItRepeatedWhenTheOwnerHasRunIt() throws Exception {
		this.owner.bean(TestLeadership.class).revoke("any");
		assertThat(send(to(this.front, "/nested").POST(BodyPublishers.noBody())).statusCode())
			.isEqualTo(this.ownRefusal);
		assertThat(this.owner.runs()).containsExactly("nested");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void requestsAreHeldUntilEitherReplicaTakesThemAndStarveNoOthers(boolean here) throws Exception {
		this.owner.follow();
		this.owner.wiring().holder = this.front.asOwner();
		// More than the server has threads.
		List<CompletableFuture<HttpResponse<String>>> held = IntStream.range(0, 12)
			.mapToObj((number) -> this.http.sendAsync(
					to(this.front, "/echo/" + number).POST(BodyPublishers.ofString("text")).build(),
					BodyHandlers.ofString()))
			.toList();
		await().until(() -> IntStream.range(0, 12)
			.allMatch((key) -> Collections.frequency(this.front.wiring().keys, "" + key) > 2));
		assertThat(send(to(this.front, "/actuator/health")).statusCode()).isEqualTo(200);
		Server next = here ? this.front : this.owner;
		next.lead();
		this.front.wiring().holder = next.asOwner();
		assertThat(held).allSatisfy((answer) -> assertThat(answer.join().statusCode()).isEqualTo(201));
		assertThat(next.runs()).hasSize(12);
		assertThat(this.owner.wiring().keys).as("what the receiver forwarded").isEmpty();
	}

	private HttpResponse<String> sameFromBoth(String target, UnaryOperator<HttpRequest.Builder> details)
			throws Exception {
		long before = this.front.count("forwarded");
		HttpResponse<String> direct = send(details.apply(to(this.owner, target)));
		HttpResponse<String> forwarded = send(details.apply(to(this.front, target)));
		assertThat(forwarded.statusCode()).isEqualTo(direct.statusCode());
		assertThat(forwarded.body()).isEqualTo(direct.body());
		assertThat(lasting(forwarded)).isEqualTo(lasting(direct));
		assertThat(this.front.runs()).isEmpty();
		assertThat(this.front.bean(Server.CatchAll.class).calls).hasValue(0);
		assertThat(this.front.count("forwarded")).isEqualTo(before + 1);
		return forwarded;
	}

	private static Map<String, List<String>> lasting(HttpResponse<?> response) {
		Map<String, List<String>> headers = new TreeMap<>(response.headers().map());
		List.of("date", "transfer-encoding", "content-length", "connection").forEach(headers::remove);
		return headers;
	}

	private HttpRequest.Builder to(Server server, String target) {
		return HttpRequest.newBuilder(URI.create(server.address + this.base + target)).header("Authorization", USER);
	}

	private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
		return this.http.send(request.build(), BodyHandlers.ofString());
	}

	private static BodyPublisher ofUnknownLength(byte[] body) {
		return BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body));
	}

	private static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20));
	}

}
