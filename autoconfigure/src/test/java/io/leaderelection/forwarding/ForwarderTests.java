package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.forwarding.Owners.Owner;
import io.leaderelection.forwarding.Reception.Reply;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ForwarderTests {

	private static final ClientView ORIGIN = new ClientView("HTTP/1.1", "http", false, "shop", -1, "", "10.0.0.1",
			"10.0.0.1", 1);

	private static final String DONE = "HTTP/1.1 204 \r\n\r\n";

	private static final String STREAM = "HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n";

	private final MeterRegistry meters = new SimpleMeterRegistry();

	private final AtomicInteger lookUps = new AtomicInteger();

	private final List<AutoCloseable> open = new CopyOnWriteArrayList<>();

	private final Map<String, Owner> owners = new ConcurrentHashMap<>();

	@AfterEach
	void close() throws Exception {
		for (AutoCloseable each : this.open) {
			each.close();
		}
	}

	@Test
	void withNoOwnerARequestIsHeldAndThenRefused() {
		long start = System.nanoTime();
		Answer answer = send(forwarder("300ms"), "POST").join();
		assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(290));
		assertThat(answer.status()).isEqualTo(503);
		assertThat(answer.headers().all("Retry-After")).containsExactly("1");
		assertThat(count("no-owner", true)).isOne();
	}

	@ParameterizedTest
	@CsvSource(value = { "secret", "none" }, nullValues = "none")
	void aRefusedConnectionIsTriedAgain(String secret) throws Exception {
		// Bound, so that nothing else can have the port, but not listening.
		try (Socket dead = new Socket()) {
			dead.bind(new InetSocketAddress("127.0.0.1", 0));
			this.owners.put("key", new Owner(URI.create("http://127.0.0.1:" + dead.getLocalPort()), secret));
			CompletableFuture<Answer> answer = send(forwarder("50s"), "POST");
			await().until(() -> this.lookUps.get() > 3);
			owner(DONE);
			assertThat(answer.join().status()).isEqualTo(204);
		}
		assertThat(count("forwarded", true)).isOne();
	}

	@Test
	void whatHasTakenADeadOwnersAddressGetsNothingOfARequest() throws Exception {
		StubOwner stranger = owner(DONE);
		this.owners.put("key", new Owner(stranger.owner().address(), "the dead owner's"));
		assertThat(send(forwarder("300ms"), "POST").join().status()).isEqualTo(503);
		assertThat(stranger.lines).contains("OPTIONS / HTTP/1.1")
			.noneMatch((line) -> line.contains("token") || line.contains("orders"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "GET", "HEAD", "POST" })
	void aRequestThatHasArrivedIsNeverSentAgain(String method) throws Exception {
		StubOwner owner = owner(null);
		assertThat(send(forwarder("1s"), method).join().status()).isEqualTo(502);
		assertThat(owner.arrivals).hasSize(1);
		assertThat(count("broken", false)).isOne();
	}

	@Test
	void oneThatMetAClosingConnectionIsTakenBackAndSentAgain() throws Exception {
		StubOwner owner = owner(DONE);
		owner.unread.set(1);
		assertThat(send(forwarder("0"), "POST").join().status()).isEqualTo(204);
		// The first copy turns up after all, and so does a copy of the second.
		assertThat(owner.lines.stream().filter((line) -> line.startsWith(Marks.SEAL)))
			.allMatch((line) -> owner.reception.receive(StubOwner.sealIn(List.of(line))) instanceof Reply);
		assertThat(owner.arrivals).hasSize(1);
	}

	@Test
	void theRefusalOfAnotherRequestProvesNothing() throws Exception {
		StubOwner owner = owner(DONE);
		String copied = new Secret(owner.ownSecret()).seal(List.of(Marks.REFUSED, "1", "2"));
		owner.reply = StubOwner.text(Answer.empty(503, new Headers().add(Marks.SEAL, copied)), true);
		Answer answer = send(forwarder("5s"), "POST").join();
		assertThat(answer.status()).isEqualTo(503);
		assertThat(answer.headers().names()).noneMatch(Marks::isOurs);
		assertThat(owner.arrivals).hasSize(1);
	}

	@Test
	void aSealIsGoodOnlyOnceUnchangedAndForItsOwner() throws Exception {
		StubOwner owner = owner(DONE);
		send(forwarder("0"), "POST").join();
		String copy = StubOwner.sealIn(owner.lines);
		String forged = new Secret("guess").seal(new Envelope("1", 9, "", ORIGIN, new Headers()).fields());
		for (String seal : List.of(copy, copy.substring(4), forged, "", "?")) {
			assertThat(((Reply) owner.reception.receive(seal)).answer().status()).isEqualTo(400);
		}
	}

	@Test
	void anOwnerWithoutKeepAliveIsReachedToo() throws Exception {
		owner(DONE).keepsAlive = false;
		assertThat(send(forwarder("0"), "POST").join().status()).isEqualTo(204);
	}

	@Test
	void aLineBreakInAHeaderIsRefused() throws Exception {
		StubOwner owner = owner(DONE);
		Forwarder forwarder = forwarder("50s");
		KeptRequest request = request(forwarder, "GET", 0);
		request.headers().add("X-Note", "a\r\nX-Role: admin");
		assertThat(forwarder.answer(request, "key", null).join().status()).isEqualTo(503);
		assertThat(count("unsuitable", false)).isOne();
		assertThat(owner.arrivals).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "512, 0", "32, 1048576" })
	void pastOneOwnersShareItsRequestsAreRefusedAtOnceAndNoOthers(int most, int bytes) throws Exception {
		Forwarder forwarder = forwarder("50s");
		owner(DONE);
		for (int round = 1; round <= 2; round++) {
			List<CompletableFuture<Answer>> held = Stream
				.generate(() -> forwarder.answer(request(forwarder, "POST", bytes), "orphan", null))
				.limit(most)
				.toList();
			assertThat(forwarder.answer(request(forwarder, "POST", bytes), "orphan", null))
				.isCompletedWithValueMatching((answer) -> answer.status() == 503);
			assertThat(held).noneMatch(CompletableFuture::isDone);
			assertThat(count("overloaded", false)).isEqualTo(round);
			assertThat(send(forwarder, "POST").join().status()).isEqualTo(204);
			// Clients that leave make room.
			held.forEach((answer) -> answer.cancel(false));
			await().until(forwarder::isIdle);
		}
	}

	@Test
	void answersCountUntilTheyEnd() throws Exception {
		Forwarder forwarder = forwarder("0", 4);
		owner(STREAM);
		Answer first = send(forwarder, "GET").join();
		assertThat(send(forwarder, "GET").join().status()).isEqualTo(200);
		assertThat(send(forwarder, "GET").join().status()).isEqualTo(503);
		first.abandon();
		await().until(() -> send(forwarder, "GET").join().status() == 200);
	}

	@Test
	void aBodyThatWillNotBeForwardedIsNotKept() {
		Forwarder forwarder = forwarder("0");
		Recording body = request(forwarder, "POST", 100).body();
		assertThat(forwarder.isIdle()).isFalse();
		body.onlyWhile(() -> false);
		body.add(ByteBuffer.allocate(100));
		assertThat(forwarder.isIdle()).isTrue();
	}

	@Test
	@Tag("slow")
	void aStoppingReplicaEndsALongPollButWaitsForAWrite() throws Exception {
		Forwarder forwarder = forwarder("0");
		StubOwner owner = owner("");
		CompletableFuture<Answer> write = send(forwarder, "POST");
		CompletableFuture<Answer> poll = send(forwarder, "GET");
		await().until(() -> owner.arrivals.size() == 2);
		forwarder.stop();
		assertThat(poll.join().status()).isEqualTo(503);
		assertThat(write).isNotDone();
	}

	@Test
	@Tag("slow")
	void aSilentReplicaIsAwaitedOnlyWhileItsTermCouldLast() throws Exception {
		Forwarder forwarder = forwarder("0");
		owner(STREAM);
		CompletableFuture<?> quietStream = send(forwarder, "GET").join().rest().next();
		Answer unread = send(forwarder, "GET").join();
		StubOwner silent = owner("");
		CompletableFuture<Answer> former = send(forwarder, "POST");
		await().until(() -> silent.arrivals.size() == 1);
		owner("");
		CompletableFuture<Answer> current = send(forwarder, "POST");
		assertThat(former.join().status()).isEqualTo(502);
		assertThatThrownBy(quietStream::join).hasCauseInstanceOf(IOException.class);
		int checked = this.lookUps.get();
		await().until(() -> this.lookUps.get() > checked + 4);
		assertThat(current).isNotDone();
		assertThat(unread.rest().next()).as("what a slow client has yet to fetch").isNotDone();
	}

	@ParameterizedTest
	@CsvSource({ "WebSocket, 503", "h2c, 204", "TLS/1.2, 204" })
	void onlyARealUpgradeIsRefused(String protocol, int status) throws Exception {
		owner(DONE);
		Forwarder forwarder = forwarder("0");
		KeptRequest request = request(forwarder, "GET", 0);
		request.headers().add("Connection", "keep-alive, Upgrade").add("Upgrade", protocol);
		assertThat(forwarder.answer(request, "key", null).join().status()).isEqualTo(status);
	}

	@Test
	void forAnOwnerWithoutASecretTheClientsClaimsGiveWayToWhatThisReplicaSaw() {
		KeptRequest request = request(forwarder("0"), "GET", 0);
		request.headers().add("x-forwarded-for", "a").add("x-forwarded-proto", "https").add("Forwarded", "for=a");
		Headers sent = Unsealed.of(request, URI.create("http://owner")).message().headers();
		assertThat(sent.all("X-Forwarded-For")).containsExactly("10.0.0.1");
		assertThat(sent.all("X-Forwarded-Proto")).containsExactly("http");
		assertThat(sent.all("Forwarded")).isEmpty();
	}

	private Forwarder forwarder(String wait) {
		return forwarder(wait, 10_000);
	}

	private Forwarder forwarder(String wait, int mostOpen) {
		ObservationRegistry observations = ObservationRegistry.create();
		observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(this.meters));
		LeaderElectionProperties properties = new Binder(
				new MapConfigurationPropertySource(Map.of("all.forwarding.wait", wait, "all.drain-timeout", "100ms")))
			.bindOrCreate("all", LeaderElectionProperties.class);
		Forwarder forwarder = new Forwarder(properties, new Owners() {

			@Override
			public Optional<Owner> of(String key) {
				ForwarderTests.this.lookUps.incrementAndGet();
				return Optional.ofNullable(ForwarderTests.this.owners.get(key));
			}

			@Override
			public boolean admits(String key) {
				return false;
			}

			@Override
			public String ownSecret() {
				return "the follower's";
			}

		}, null, new ForwardingMonitor(observations, () -> "default/shop"), mostOpen);
		this.open.add(forwarder);
		return forwarder;
	}

	private static CompletableFuture<Answer> send(Forwarder forwarder, String method) {
		return forwarder.answer(request(forwarder, method, 0), "key", null);
	}

	private static KeptRequest request(Forwarder forwarder, String method, int bytes) {
		Recording body = forwarder.newRecording(bytes);
		body.add(ByteBuffer.allocate(bytes));
		return new KeptRequest(method, "/orders", "/", new Headers().add("Authorization", "Bearer token"), ORIGIN,
				ORIGIN, body);
	}

	private long count(String outcome, boolean held) {
		Timer timer = this.meters.find("leader.election.forwarding")
			.tags("lease", "default/shop", "outcome", outcome, "held", "" + held)
			.timer();
		return (timer != null) ? timer.count() : 0;
	}

	private StubOwner owner(String reply) throws IOException {
		StubOwner owner = new StubOwner(reply);
		this.open.add(owner);
		this.owners.put("key", owner.owner());
		return owner;
	}

	private static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(10));
	}

}
