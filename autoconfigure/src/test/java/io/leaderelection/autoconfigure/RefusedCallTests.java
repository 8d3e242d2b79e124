package io.leaderelection.autoconfigure;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import io.leaderelection.TestLeadership;
import io.leaderelection.guard.origin.ReactorOrigins;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Schedulers;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.support.ScheduledMethodRunnable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.event.TransactionalEventListenerFactory;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.WebFilter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A guarded call that only this replica makes is never skipped in silence.
 */
class RefusedCallTests {

	private static final List<String> WAYS = List.of("direct", "event", "commit", "async", "async-event", "via-async",
			"future", "mono", "scheduler", "delayed", "foreign-thread", "client", "filtered", "executor", "pool",
			"final");

	private final ApplicationContextRunner runner = Contexts.off()
		.withPropertyValues("leader-election.shards=4")
		.withUserConfiguration(Service.class, Relay.class, Pooling.class);

	@ParameterizedTest
	@ValueSource(classes = { Mvc.class, WebFlux.class })
	void aRequestIsAnswered503HoweverItReachesTheGuard(Class<?> stack) throws Exception {
		try (ConfigurableApplicationContext context = new SpringApplicationBuilder(stack, Service.class, Relay.class,
				Handlers.class, FinalHandler.class, Pooling.class)
			.web((stack == Mvc.class) ? WebApplicationType.SERVLET : WebApplicationType.REACTIVE)
			.bannerMode(Banner.Mode.OFF)
			.properties("server.port=0", "server.address=127.0.0.1", "server.shutdown=immediate",
					"leader-election.enabled=false", "leader-election.shards=4")
			.run()) {
			assertThat(statuses(context, WAYS)).allSatisfy((way, status) -> assertThat(status).as(way).isEqualTo(200));
			Contexts.await().until(() -> context.getBean(Service.class).calls().size() == WAYS.size());
			context.getBean(TestLeadership.class).revoke();
			assertThat(statuses(context, WAYS).entrySet()).filteredOn((way) -> way.getValue() != 503).isEmpty();
			assertThat(statuses(context, List.of("broadcast", "other-event", "failing")).values()).containsExactly(200,
					200, 500);
			assertThat(context.getBean(Service.class).calls()).hasSameSizeAs(WAYS);
			assertThat(context.getBean(Handlers.class).transactions.commits).isOne();
		}
	}

	private static Map<String, Integer> statuses(ApplicationContext context, List<String> ways) throws Exception {
		HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
		Map<String, Integer> statuses = new LinkedHashMap<>();
		for (String way : ways) {
			URI uri = URI.create(address(context.getEnvironment()) + "/" + way);
			statuses.put(way, http.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding())
				.statusCode());
		}
		return statuses;
	}

	private static String address(Environment environment) {
		return "http://127.0.0.1:" + environment.getProperty("local.server.port");
	}

	@Test
	void aMessageFailsUnlessATimerSentIt() {
		this.runner.run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			DirectChannel channel = new DirectChannel();
			channel.subscribe((message) -> context.getBean(Service.class).work());
			Runnable send = () -> channel.send(new GenericMessage<>("order"));
			assertThatThrownBy(send::run).hasRootCauseInstanceOf(NotLeaderException.class);
			new ScheduledMethodRunnable(send, Runnable.class.getMethod("run")).run();
			assertThat(context.getBean(Service.class).calls()).isEmpty();
		});
	}

	@Test
	void aLoopSkipsOnAnyThread() {
		this.runner.run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			Service service = context.getBean(Service.class);
			assertThat(service.work()).isNull();
			service.later();
			context.publishEvent(1L);
			assertThat(context.getBean(Relay.class).work().join()).isNull();
			CompletableFuture.runAsync(service::work).join();
			assertThat(Flux.interval(Duration.ofMillis(1)).take(3).concatMap((tick) -> service.mono()).blockLast())
				.isNull();
			assertThat(service.calls()).isEmpty();
		});
	}

	@Test
	void aControllersTaskIsRefusedUnlessATimerRunsIt() {
		this.runner.withBean(Handlers.class).run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			Callable<String> task = context.getBean(Handlers.class).task();
			ExecutorService pool = Executors.newSingleThreadExecutor();
			ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
			try {
				assertThatThrownBy(pool.submit(task)::get).hasCauseInstanceOf(NotLeaderException.class);
				assertThat(timer.schedule(task, 1, TimeUnit.MILLISECONDS).get()).isNull();
			}
			finally {
				pool.shutdown();
				timer.shutdown();
			}
		});
	}

	@Test
	void aLoopOrATimerThatAControllerKnowsStillSkipsOnAnExecutor() {
		this.runner.withBean(Handlers.class).withBean(Looping.class).withBean(Status.class).run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			assertThat(context.getBean(Relay.class).onExecutor().join()).isNull();
			assertThat(context.getBean(Looping.class).start().get()).isZero();
		});
	}

	@Test
	void aServicesTaskIsRefusedUnlessItsOwnTimerOrLoopWroteIt() {
		ExecutorService pool = Executors.newSingleThreadExecutor();
		this.runner.withBean(ExecutorService.class, () -> pool)
			.withBean(Mixed.class)
			.withBean(Orders.class)
			.run((context) -> {
				context.getBean(TestLeadership.class).revoke();
				Mixed mixed = context.getBean(Mixed.class);
				assertThat(List.of(mixed.byLambda(), context.getBean(Pooling.class).startNamed(pool)))
					.allSatisfy((task) -> assertThatThrownBy(task::get).hasCauseInstanceOf(NotLeaderException.class));
				assertThat(List.of(mixed.tick(), mixed.tickThroughAHelper(), mixed.loop()))
					.allSatisfy((task) -> assertThat(task.get()).isNull());
			});
		pool.shutdown();
	}

	@Test
	void onlyAnApplicationWithAGuardGetsReactorsHooks() {
		Hooks.resetOnEachOperator(ReactorOrigins.class.getName());
		Class<?> plain = Mono.create(MonoSink::success).getClass();
		Contexts.off().run((context) -> assertThat(Mono.create(MonoSink::success)).isInstanceOf(plain));
		this.runner.run((context) -> assertThat(Mono.create(MonoSink::success)).isNotInstanceOf(plain));
	}

	@Test
	void leaderWorkHearsThatAKeyIsAnothers() {
		this.runner.run((context) -> {
			context.getBean(TestLeadership.class).revoke("tenant");
			Service service = context.getBean(Service.class);
			service.sync("tenant");
			assertThatThrownBy(() -> service.asLeader(() -> service.sync("tenant"))).isInstanceOfSatisfying(
					NotLeaderException.class, (refusal) -> assertThat(refusal.workStarted()).isTrue());
		});
	}

	@EnableAsync
	static class Service {

		private final List<String> calls = new CopyOnWriteArrayList<>();

		@Bean
		static TransactionalEventListenerFactory transactionalListeners() {
			return new TransactionalEventListenerFactory();
		}

		@Bean
		static ThreadPoolTaskExecutor taskExecutor() {
			return new ThreadPoolTaskExecutor();
		}

		List<String> calls() {
			return this.calls;
		}

		@LeaderOnly
		String work() {
			this.calls.add("work");
			return "done";
		}

		@LeaderOnly
		Mono<String> mono() {
			return Mono.fromSupplier(this::work);
		}

		@Async
		@LeaderOnly
		void later() {
			work();
		}

		@LeaderOnly(broadcast = true)
		void everywhere() {
			work();
		}

		@LeaderOnly(key = "#tenant")
		void sync(String tenant) {
		}

		@LeaderOnly
		void asLeader(Runnable code) {
			code.run();
		}

		@LeaderOnly
		@EventListener(condition = "#number > 0")
		void onEvent(Integer number) {
			work();
		}

		@Async
		@LeaderOnly
		@EventListener
		void onEventLater(Long number) {
			work();
		}

		@LeaderOnly
		@TransactionalEventListener
		void onCommit(Character letter) {
			work();
		}

	}

	static class Relay {

		@Autowired
		private Service service;

		@Autowired
		private ThreadPoolTaskExecutor executor;

		CompletableFuture<String> onExecutor() {
			Order order = new Order(this.service, new CompletableFuture<>());
			this.executor.execute(order);
			return order.result();
		}

		@Autowired
		private Pooling pooling;

		CompletableFuture<String> onPool() {
			return this.pooling.start();
		}

		@Async
		CompletableFuture<String> work() {
			return CompletableFuture.completedFuture(this.service.work());
		}

		Mono<String> after(Mono<?> earlier) {
			return earlier.map((result) -> String.valueOf(this.service.work()));
		}

		Mono<String> elsewhere() {
			return Mono.fromCallable(this.service::work).subscribeOn(Schedulers.boundedElastic());
		}

		CompletableFuture<String> supply() {
			return CompletableFuture.supplyAsync(this.service::work);
		}

	}

	record Order(Service service, CompletableFuture<String> result) implements Runnable {

		@Override
		public void run() {
			this.result.completeAsync(this.service::work, Runnable::run);
		}

	}

	@RestController
	record Status(Looping looping) {

		@GetMapping("/status")
		void status() {
		}

	}

	@RestController
	record Orders(Mixed mixed, Pooling pooling) {

		@GetMapping("/orders")
		void orders() {
		}

	}

	@RestController
	record FinalHandler(Service service) {

		@GetMapping("/final")
		String work() {
			return this.service.work();
		}

		@ExceptionHandler(Exception.class)
		ResponseEntity<String> catchAll() {
			return ResponseEntity.status(500).body("caught");
		}

	}

	@RestController
	static class Handlers {

		final Transactions transactions = new Transactions();

		@Autowired
		private Service service;

		@Autowired
		private Relay relay;

		@Autowired
		private ApplicationContext context;

		@GetMapping("/{way:direct|.*event|commit|async|broadcast|failing|filtered}")
		void atOnce(@PathVariable String way) {
			switch (way) {
				case "direct" -> this.service.work();
				case "event" -> this.context.publishEvent(1);
				case "other-event" -> this.context.publishEvent(0);
				case "async-event" -> this.context.publishEvent(1L);
				case "commit" -> new TransactionTemplate(this.transactions)
					.executeWithoutResult((status) -> this.context.publishEvent('a'));
				case "async" -> this.service.later();
				case "broadcast" -> this.service.everywhere();
				case "failing" -> throw new IllegalStateException();
				default -> {
				}
			}
		}

		@GetMapping("/{way:via-async|future|executor|pool|mono|scheduler|delayed|foreign-thread|client}")
		Mono<String> later(@PathVariable String way) {
			return switch (way) {
				case "via-async" -> Mono.fromFuture(this.relay.work());
				case "future" -> Mono.fromFuture(this.relay.supply());
				case "executor" -> Mono.fromFuture(this.relay.onExecutor());
				case "pool" -> Mono.fromFuture(this.relay.onPool());
				case "mono" -> this.service.mono();
				case "scheduler" -> this.relay.elsewhere();
				case "delayed" -> this.relay.after(Mono.delay(Duration.ofMillis(1)));
				case "client" -> this.relay.after(WebClient.create(address(this.context.getEnvironment()))
					.get()
					.uri("/text")
					.retrieve()
					.bodyToMono(String.class));
				default -> this.relay.after(Mono.create((sink) -> new Thread(() -> sink.success("reply")).start()));
			};
		}

		Callable<String> task() {
			return this.service::work;
		}

		@GetMapping("/text")
		String text() {
			return "text";
		}

		@ExceptionHandler(Exception.class)
		ResponseEntity<String> catchAll() {
			return ResponseEntity.status(500).body("caught");
		}

	}

	@SuppressWarnings("serial")
	static class Transactions extends AbstractPlatformTransactionManager {

		volatile int commits;

		@Override
		protected Object doGetTransaction() {
			return this;
		}

		@Override
		protected void doBegin(Object transaction, TransactionDefinition definition) {
		}

		@Override
		protected void doCommit(DefaultTransactionStatus status) {
			this.commits++;
		}

		@Override
		protected void doRollback(DefaultTransactionStatus status) {
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Mvc {

		@Bean
		Filter filter(Service service) {
			return (request, response, chain) -> {
				if (((HttpServletRequest) request).getRequestURI().equals("/filtered")) {
					service.work();
				}
				chain.doFilter(request, response);
			};
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class WebFlux {

		@Bean
		NettyReactiveWebServerFactory netty() {
			return new NettyReactiveWebServerFactory();
		}

		@Bean
		WebFilter filter(Relay relay) {
			return (exchange, chain) -> exchange.getRequest().getPath().value().equals("/filtered")
					? relay.elsewhere().then(chain.filter(exchange)) : chain.filter(exchange);
		}

	}

}
