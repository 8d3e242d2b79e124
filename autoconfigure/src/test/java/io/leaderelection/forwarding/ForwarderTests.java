package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.forwarding.KeptRequest.Origin;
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
import org.springframework.util.StringUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Timeout(60)
class ForwarderTests {

	private static final NotLeaderException REFUSAL = new NotLeaderException("refused", null, "key", false);

	private static final Origin ORIGIN = new Origin("http", "shop", -1, "10.0.0.1", null);

	private final MeterRegistry meters = new SimpleMeterRegistry();

	private final AtomicInteger lookUps = new AtomicInteger();

	private final AtomicInteger received = new AtomicInteger();

	private final List<AutoCloseable> open = new CopyOnWriteArrayList<>();

	private volatile URI holder;

	@AfterEach
	void close() throws Exception {
		for (AutoCloseable each : this.open) {
			each.close();
		}
	}

	@Test
	void withNoOwnerARequestIsHeldAndThenRefused() {
		long start = System.nanoTime();
		Answer answer = send(forwarder("300ms"), "POST", 0).join();
		assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(290));
		assertThat(answer.status()).isEqualTo(503);
		assertThat(answer.headers()).containsEntry("Retry-After", List.of("1")).doesNotContainKey(Headers.REFUSED);
		assertThat(count("no-owner", true)).isOne();
	}

	@Test
	void aRefusedConnectionIsTriedAgain() throws Exception {
		// Bound, so that nothing else can have the port, but not listening.
		try (Socket dead = new Socket()) {
			dead.bind(new InetSocketAddress("127.0.0.1", 0));
			this.holder = URI.create("http://127.0.0.1:" + dead.getLocalPort());
			CompletableFuture<Answer> answer = send(forwarder("50s"), "POST", 1);
			await().until(() -> this.lookUps.get() > 3);
			this.holder = replica("HTTP/1.1 204 \r\n\r\n");
			assertThat(answer.join().status()).isEqualTo(204);
		}
		assertThat(count("forwarded", true)).isOne();
	}

	@ParameterizedTest
	@ValueSource(strings = { "GET", "HEAD", "POST" })
	void aRequestWhoseConnectionBreaksIsNeverSentAgain(String method) throws Exception {
		this.holder = replica(null);
		assertThat(send(forwarder("1s"), method, 0).join().status()).isEqualTo(502);
		assertThat(this.received).hasValue(1);
		assertThat(count("broken", false)).isOne();
	}

	@Test
	void onlyHttpIsSpoken() throws Exception {
		this.holder = URI.create("ws://" + replica("").getAuthority());
		assertThat(send(forwarder("0"), "POST", 0).join().status()).isEqualTo(503);
		assertThat(count("no-owner", false)).isOne();
	}

	@Test
	void aTargetThatIsNoUrlIsRefused() throws Exception {
		this.holder = replica("");
		KeptRequest request = KeptRequest.of("GET", "/", "a=%zz", Headers.none(), ORIGIN, new byte[0]).orElseThrow();
		assertThat(forwarder("50s").answer(request, REFUSAL, null, null, Runnable::run).join().status()).isEqualTo(503);
		assertThat(count("unsuitable", false)).isOne();
	}

	@ParameterizedTest
	@CsvSource({ "512, 0", "32, 1048576" })
	void pastTheBoundARequestIsRefusedAtOnce(int most, int bytes) {
		Forwarder forwarder = forwarder("50s");
		for (int round = 1; round <= 2; round++) {
			List<CompletableFuture<Answer>> held = Stream.generate(() -> send(forwarder, "POST", bytes))
				.limit(most)
				.toList();
			assertThat(send(forwarder, "POST", bytes)).isCompletedWithValueMatching((answer) -> answer.status() == 503);
			assertThat(held).noneMatch(CompletableFuture::isDone);
			assertThat(count("overloaded", false)).isEqualTo(round);
			// Clients that leave make room.
			held.forEach((answer) -> answer.cancel(false));
			await().until(forwarder::isIdle);
		}
	}

	@Test
	@Tag("slow")
	void aSilentReplicaIsAwaitedOnlyWhileItsTermCouldLast() throws Exception {
		Forwarder forwarder = forwarder("0");
		this.holder = replica("HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n");
		CompletableFuture<?> quietStream = send(forwarder, "GET", 0).join().next();
		Answer unread = send(forwarder, "GET", 0).join();
		this.holder = replica("");
		CompletableFuture<Answer> former = send(forwarder, "POST", 0);
		await().until(() -> this.received.get() == 3);
		this.holder = replica("");
		CompletableFuture<Answer> current = send(forwarder, "POST", 0);
		assertThat(former.join().status()).isEqualTo(502);
		assertThatThrownBy(quietStream::join).hasCauseInstanceOf(IOException.class);
		int checked = this.lookUps.get();
		await().until(() -> this.lookUps.get() > checked + 4);
		assertThat(current).isNotDone();
		assertThat(unread.next()).as("what a slow client has yet to fetch").isNotDone();
	}

	@ParameterizedTest
	@CsvSource({ "Upgrade, websocket, false", "Upgrade, h2c, true", "Cookie, name=é, false", "Cookie, name=e, true" })
	void onlyWhatWouldArriveUnchangedIsKept(String header, String value, boolean kept) {
		assertThat(KeptRequest.of("GET", "/", null, Map.of(header, List.of(value)), ORIGIN, new byte[0]).isPresent())
			.isEqualTo(kept);
	}

	@Test
	void theClientsClaimsGiveWayToWhatThisReplicaSaw() {
		Map<String, List<String>> sent = Map.of("x-forwarded-for", List.of("a", "b"), "x-forwarded-proto",
				List.of("https"), "connection", List.of("close, X-Hop"), "x-hop", List.of("1"), "expect",
				List.of("100-continue"));
		assertThat(KeptRequest.of("GET", "/", null, sent, ORIGIN, new byte[0]).orElseThrow().headers()).hasSize(4)
			.containsEntry("X-Forwarded-For", List.of("a, b, 10.0.0.1"))
			.containsEntry("X-Forwarded-Proto", List.of("http"))
			.containsEntry("X-Forwarded-Host", List.of("shop"))
			.containsEntry("X-Forwarded-Port", List.of("80"));
	}

	private Forwarder forwarder(String wait) {
		ObservationRegistry observations = ObservationRegistry.create();
		observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(this.meters));
		LeaderElectionProperties properties = new Binder(
				new MapConfigurationPropertySource(Map.of("all.forwarding.wait", wait, "all.drain-timeout", "100ms")))
			.bindOrCreate("all", LeaderElectionProperties.class);
		Forwarder forwarder = new Forwarder(properties, (key) -> {
			this.lookUps.incrementAndGet();
			return Optional.ofNullable(this.holder);
		}, null, new ForwardingMonitor(observations, () -> "default/shop"));
		this.open.add(forwarder);
		return forwarder;
	}

	private static CompletableFuture<Answer> send(Forwarder forwarder, String method, int bytes) {
		return forwarder.answer(
				KeptRequest.of(method, "/", null, Headers.none(), ORIGIN, new byte[bytes]).orElseThrow(), REFUSAL, null,
				null, forwarder.threads());
	}

	private long count(String outcome, boolean held) {
		Timer timer = this.meters.find("leader.election.forwarding")
			.tags("lease", "default/shop", "outcome", outcome, "held", "" + held)
			.timer();
		return (timer != null) ? timer.count() : 0;
	}

	/**
	 * A server that writes this to each request and falls silent, or hangs up on null.
	 */
	private URI replica(String reply) throws IOException {
		ServerSocket server = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
		this.open.add(server);
		new Thread(new FutureTask<>(() -> {
			while (true) {
				Socket socket = server.accept();
				this.open.add(socket);
				if (new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8)).lines()
					.takeWhile(StringUtils::hasText)
					.count() > 0) {
					this.received.incrementAndGet();
				}
				if (reply == null) {
					socket.close();
				}
				else {
					socket.getOutputStream().write(reply.getBytes(StandardCharsets.UTF_8));
				}
			}
		})).start();
		return URI.create("http://127.0.0.1:" + server.getLocalPort());
	}

	private static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(10));
	}

}
