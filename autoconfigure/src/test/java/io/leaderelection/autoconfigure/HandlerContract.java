package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What a guarded handler does on a real server, whichever web stack it is.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HandlerContract {

	private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	ConfigurableApplicationContext context;

	StubbornWork job;

	abstract SpringApplicationBuilder application();

	/** Handlers that answer "done" once the job has ended. */
	Stream<String> handlers() {
		return Stream.of("/text", "/entity", "/write/future", "/write/mono", "/write/flux", "/write/entity-of-mono",
				"/class/text", "/write/function");
	}

	@BeforeAll
	void start() throws Exception {
		this.context = application()
			.sources(Handlers.class, WholeClass.class, OwnAnswer.class, CatchAll.class, Job.class)
			.bannerMode(Banner.Mode.OFF)
			.properties("server.port=0", "server.address=127.0.0.1", "server.shutdown=immediate",
					"leader-election.enabled=false", "leader-election.retry-period=100ms", Contexts.LONG_DRAIN)
			.run();
		// The first request loads many classes, which no test's wait should have to
		// cover.
		this.http.send(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + "/unguarded")).build(),
				HttpResponse.BodyHandlers.discarding());
	}

	@BeforeEach
	void lead() {
		this.job = new StubbornWork();
		this.context.getBean(Job.class).work = this.job;
		election().grant();
	}

	@AfterEach
	void finish() {
		this.job.finish();
	}

	@AfterAll
	void stop() {
		this.context.close();
	}

	TestLeadership election() {
		return this.context.getBean(TestLeadership.class);
	}

	int port() {
		return this.context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
	}

	private static String methodOf(String path) {
		return path.startsWith("/write/") ? "POST" : "GET";
	}

	private HttpRequest.Builder request(String path) {
		return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
			.method(methodOf(path), HttpRequest.BodyPublishers.noBody());
	}

	CompletableFuture<HttpResponse<String>> send(String path) {
		return this.http.sendAsync(request(path).build(), HttpResponse.BodyHandlers.ofString())
			.orTimeout(Contexts.PATIENCE_SECONDS, TimeUnit.SECONDS);
	}

	Socket connect(String path) throws IOException {
		Socket socket = new Socket(InetAddress.getLoopbackAddress(), port());
		socket.setSoTimeout((int) Contexts.PATIENCE_SECONDS * 500);
		socket.getOutputStream()
			.write((methodOf(path) + " " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
				.getBytes(StandardCharsets.US_ASCII));
		return socket;
	}

	/** Reads until the server closes the connection, which the client would keep. */
	static void assertRefused(Socket socket) throws IOException {
		try (socket) {
			assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII))
				.startsWith("HTTP/1.1 503")
				.containsIgnoringCase("\r\nRetry-After: 1\r\n")
				.containsIgnoringCase("\r\nConnection: close\r\n")
				.endsWith("\r\n\r\n");
		}
	}

	@Test
	void aFollowerAnswers503AndClosesTheConnectionDespiteACatchAll() throws IOException {
		election().revoke();
		double before = skips();
		List<String> paths = Stream.concat(handlers(), Stream.of("/void", "/primitive", "/async", "/scheduled"))
			.toList();
		for (String path : paths) {
			assertRefused(connect(path));
		}
		assertThat(skips() - before).isEqualTo(paths.size());
		assertThat(send("/unguarded").join().body()).isEqualTo("served");
	}

	private double skips() {
		return this.context.getBean(MeterRegistry.class)
			.find("leader.election.work.skips")
			.counters()
			.stream()
			.mapToDouble(Counter::count)
			.sum();
	}

	@ParameterizedTest
	@MethodSource("handlers")
	void aHandoverWaitsForTheHandler(String path) {
		CompletableFuture<HttpResponse<String>> response = send(path);
		this.job.awaitStart();
		TermWork work = StubbornWork.beginDrain(this.context);
		// The job can start before its handler has returned. Another request gives that
		// time.
		assertThat(send("/unguarded").join().body()).isEqualTo("served");
		this.job.holdsUp(work);
		assertThat(response.join().statusCode()).isEqualTo(200);
		assertThat(response.join().body()).contains("done");
	}

	@ParameterizedTest
	@MethodSource("handlers")
	void aHandlerThatALossCutsShortAnswers503(String path) throws IOException {
		Socket socket = connect(path);
		this.job.awaitStart();
		TermWork work = StubbornWork.beginLoss(this.context);
		this.job.holdsUp(work);
		assertRefused(socket);
	}

	@Test
	void soDoesOneThatThrowsWhenItIsInterrupted() throws IOException {
		Socket socket = connect("/obedient");
		Contexts.await().until(() -> this.context.getBean(Election.class).work().describe().contains("obedient"));
		election().lose();
		assertRefused(socket);
	}

	@Test
	void aStreamThatALossCutsShortIsBroken() throws Exception {
		assertBrokenByALoss("/endless");
	}

	void assertBrokenByALoss(String path) throws Exception {
		InputStream body = open(path);
		StubbornWork.beginLoss(this.context);
		assertThatThrownBy(body::readAllBytes).isInstanceOf(IOException.class);
	}

	InputStream open(String path) throws Exception {
		HttpResponse<InputStream> response = this.http.send(request(path).build(),
				HttpResponse.BodyHandlers.ofInputStream());
		assertThat(response.statusCode()).isEqualTo(200);
		return response.body();
	}

	void awaitCall(String method) {
		Contexts.await().until(() -> this.context.getBean(Election.class).work().describe().contains(method + "()"));
	}

	/** The drain timeout is longer than this waits. */
	void handOver() {
		Contexts.await().until(StubbornWork.beginDrain(this.context)::hasStopped);
	}

	@ParameterizedTest
	@ValueSource(strings = { "/endless", "/endless-entity" })
	void aDrainEndsAStreamOfEvents(String path) throws Exception {
		InputStream body = open(path);
		handOver();
		assertThat(body).asString(StandardCharsets.UTF_8).contains("first");
	}

	@Test
	void evenBeforeItsFirstEvent() {
		assertEndsAsEvents("/silent", "silent");
	}

	/** A browser reconnects only after this status and this type. */
	void assertEndsAsEvents(String path, String method) {
		CompletableFuture<HttpResponse<String>> response = this.http.sendAsync(
				request(path).header("Accept", "text/event-stream").build(), HttpResponse.BodyHandlers.ofString());
		awaitCall(method);
		handOver();
		assertThat(response.join().statusCode()).isEqualTo(200);
		assertThat(response.join().headers().firstValue("Content-Type").orElseThrow()).startsWith("text/event-stream");
	}

	@ParameterizedTest
	@ValueSource(strings = { "/endless-data", "/relayed" })
	void aDrainBreaksWhatCouldPassForWhole(String path) throws Exception {
		InputStream body = open(path);
		handOver();
		assertThatThrownBy(body::readAllBytes).isInstanceOf(IOException.class);
	}

	@Test
	void aDrainEndsTheReadOfOneValueToo() throws IOException {
		assertEndsInADrain("/poll-one", "pollOne");
	}

	@Test
	void andAReadWhoseFutureNothingCompletes() throws IOException {
		assertEndsInADrain("/poll-future?millis=1000000", "pollFuture");
	}

	@Test
	void aReadMayTimeItsOwnFutureOut() {
		assertThat(send("/poll-future?millis=300").join().body()).isEqualTo("caught");
		handOver();
	}

	@Test
	void aDrainAnswersALongPoll() throws IOException {
		assertEndsInADrain("/poll", "poll");
	}

	void assertEndsInADrain(String path, String method) throws IOException {
		Socket socket = connect(path);
		awaitCall(method);
		handOver();
		assertRefused(socket);
	}

	@Test
	void theLeadersOwnResultsAndFailuresAreLeftAlone() {
		this.job.finish();
		assertThat(send("/primitive").join().body()).isEqualTo("7");
		assertThat(send("/write/entity-of-mono").join().headers().firstValue("Kept")).contains("yes");
		assertThat(send("/failing").join().body()).isEqualTo("caught");
		assertThat(send("/failing-later").join().body()).isEqualTo("caught");
	}

	@Test
	void anExceptionHandlerThatNamesTheExceptionAnswersInstead() {
		election().revoke();
		for (String path : List.of("/own/text", "/own/mono")) {
			assertThat(send(path).join().statusCode()).isEqualTo(307);
		}
	}

	@Test
	void aHandlerThatIsScheduledTooIsSkippedQuietlyOutsideARequest() {
		election().revoke();
		assertThat(this.context.getBean(Handlers.class).scheduled()).isNull();
		assertThatThrownBy(this.context.getBean(Handlers.class)::text).isInstanceOf(NotLeaderException.class);
		assertThat(send("/calls-scheduled").join().body()).isEqualTo("refused");
	}

	static class Job {

		volatile StubbornWork work;

		String run() {
			return this.work.run();
		}

		CompletableFuture<String> start() {
			return CompletableFuture.supplyAsync(this::run, (task) -> new Thread(task).start());
		}

		Mono<String> mono() {
			return Mono.fromCallable(this::run).subscribeOn(Schedulers.boundedElastic());
		}

	}

	@RestController
	@EnableAsync
	static class Handlers {

		private final Job job;

		Handlers(Job job) {
			this.job = job;
		}

		@LeaderOnly
		@GetMapping("/void")
		void nothing() {
		}

		@LeaderOnly
		@GetMapping("/primitive")
		int primitive() {
			return 7;
		}

		@Async
		@LeaderOnly
		@GetMapping("/async")
		void async() {
		}

		@LeaderOnly
		@Scheduled(cron = "-")
		@GetMapping("/scheduled")
		String scheduled() {
			return "ran";
		}

		@LeaderOnly
		@GetMapping("/text")
		String text() {
			return this.job.run();
		}

		@LeaderOnly
		@GetMapping("/obedient")
		void obedient() throws InterruptedException {
			new CountDownLatch(1).await();
		}

		@LeaderOnly
		@GetMapping("/entity")
		ResponseEntity<String> entity() {
			return ResponseEntity.ok(this.job.run());
		}

		@LeaderOnly
		@PostMapping("/write/future")
		CompletableFuture<String> future() {
			return this.job.start();
		}

		@LeaderOnly
		@PostMapping("/write/mono")
		Mono<String> mono() {
			return this.job.mono();
		}

		@LeaderOnly
		@PostMapping(path = "/write/flux", produces = "text/event-stream")
		Flux<String> flux() {
			return this.job.mono().flux();
		}

		@LeaderOnly
		@PostMapping("/write/entity-of-mono")
		ResponseEntity<Mono<String>> entityOfMono() {
			return ResponseEntity.ok().header("Kept", "yes").body(this.job.mono());
		}

		@LeaderOnly
		@GetMapping(path = "/endless", produces = "text/event-stream")
		Flux<String> endless() {
			return Flux.just("first").concatWith(Flux.never());
		}

		@LeaderOnly
		@GetMapping(path = "/endless-entity", produces = "text/event-stream")
		ResponseEntity<Flux<String>> endlessEntity() {
			return ResponseEntity.ok(endless());
		}

		@LeaderOnly
		@GetMapping(path = "/endless-data", produces = "application/x-ndjson")
		Flux<Integer> endlessData() {
			return Flux.just(1).concatWith(Flux.never());
		}

		@LeaderOnly
		@GetMapping(path = "/silent", produces = "text/event-stream")
		Flux<String> silent() {
			return Flux.never();
		}

		@LeaderOnly
		@GetMapping("/poll")
		Flux<Integer> poll() {
			return Flux.<Integer>never().take(1);
		}

		@LeaderOnly
		@GetMapping("/poll-one")
		Mono<Integer> pollOne() {
			return Mono.never();
		}

		@LeaderOnly
		@GetMapping("/poll-future")
		CompletableFuture<String> pollFuture(long millis) {
			return new CompletableFuture<String>().orTimeout(millis, TimeUnit.MILLISECONDS);
		}

		@LeaderOnly
		Flux<String> feed() {
			return endless();
		}

		@LeaderOnly
		@GetMapping("/failing")
		String failing() {
			throw new IllegalStateException();
		}

		@LeaderOnly
		@GetMapping("/failing-later")
		Mono<String> failingLater() {
			return Mono.error(new IllegalStateException());
		}

	}

	@LeaderOnly
	@RestController
	static class WholeClass {

		private final Job job;

		WholeClass(Job job) {
			this.job = job;
		}

		@GetMapping("/class/text")
		String text() {
			return this.job.run();
		}

		@ExceptionHandler
		String catchAll(Exception failure) {
			return "caught";
		}

	}

	@LeaderOnly
	@RestController
	static class OwnAnswer {

		@GetMapping("/own/text")
		String text() {
			return "ran";
		}

		@GetMapping("/own/mono")
		Mono<String> mono() {
			return Mono.just("ran");
		}

		@ExceptionHandler(NotLeaderException.class)
		ResponseEntity<Void> redirect() {
			return ResponseEntity.status(307).location(URI.create("/elsewhere")).build();
		}

	}

	@RestController
	@RestControllerAdvice
	static class CatchAll {

		private final Handlers handlers;

		CatchAll(Handlers handlers) {
			this.handlers = handlers;
		}

		@GetMapping("/unguarded")
		String unguarded() {
			return "served";
		}

		@GetMapping(path = "/relayed", produces = "text/event-stream")
		Flux<String> relayed() {
			return this.handlers.feed();
		}

		@GetMapping("/calls-scheduled")
		String callsScheduled() {
			try {
				return this.handlers.scheduled();
			}
			catch (NotLeaderException ex) {
				return "refused";
			}
		}

		@ExceptionHandler(Exception.class)
		ResponseEntity<String> catchAll() {
			return ResponseEntity.status(500).body("caught");
		}

	}

}
