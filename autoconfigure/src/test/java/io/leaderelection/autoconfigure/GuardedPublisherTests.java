package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;
import io.reactivex.rxjava3.core.Flowable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Subscription;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class GuardedPublisherTests {

	private static final Scheduler ELASTIC = Schedulers.boundedElastic();

	@AutoClose
	private final StubbornWork job = new StubbornWork();

	@AutoClose("shutdown")
	private final ExecutorService pool = Executors.newCachedThreadPool();

	private final ApplicationContextRunner runner = Contexts.off()
		.withPropertyValues(Contexts.LONG_DRAIN)
		.withBean(Calls.class);

	private static Flux<String> call(Calls calls, String kind, Flux<String> source) {
		return Flux.from(switch (kind) {
			case "Flux" -> calls.flux(() -> source);
			case "Mono" -> calls.mono(() -> Mono.fromDirect(source));
			case "Flow" ->
				JdkFlowAdapter.flowPublisherToFlux(calls.flow(() -> JdkFlowAdapter.publisherToFlowPublisher(source)));
			case "RxJava" -> calls.flowable(() -> Flowable.fromPublisher(source));
			case "Object" -> calls.<Flux<String>>any(() -> source);
			case "entity" -> calls.any(() -> ResponseEntity.ok(source)).getBody();
			default -> throw new IllegalArgumentException(kind);
		});
	}

	private static <T> T get(Future<T> result) throws Exception {
		return result.get(Contexts.PATIENCE_SECONDS, TimeUnit.SECONDS);
	}

	@ParameterizedTest
	@ValueSource(strings = { "Flux", "Mono", "Flow", "RxJava", "Object", "entity" })
	void aHandoverWaitsForASubscriptionAndALossFailsIt(String kind) {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			Sinks.Empty<String> end = Sinks.empty();
			Future<List<String>> drained = call(calls, kind, Flux.just("first").concatWith(end.asMono())).collectList()
				.toFuture();
			TermWork work = StubbornWork.beginDrain(context);
			assertThat(work.hasStopped()).isFalse();
			end.tryEmitEmpty();
			assertThat(get(drained)).containsExactly("first");

			Contexts.leader(context);
			AtomicBoolean cancelled = new AtomicBoolean();
			Future<List<String>> lost = call(calls, kind,
					Flux.just("first").concatWith(Flux.never()).doOnCancel(() -> cancelled.set(true)))
				.collectList()
				.toFuture();
			context.getBean(TestLeadership.class).lose();
			assertThatThrownBy(() -> get(lost)).hasCauseInstanceOf(NotLeaderException.class);
			assertThat(cancelled).isTrue();
		});
	}

	@Test
	void workThatEndsAfterTheTermIsNoSuccess() {
		this.runner.run((context) -> {
			TermWork work = context.getBean(Election.class).work();
			Mono<String> late = context.getBean(Calls.class).mono(() -> Mono.fromCallable(() -> {
				work.term().end();
				return "partial";
			}));
			assertThatThrownBy(late::block).isInstanceOf(NotLeaderException.class);
		});
	}

	@Test
	void theWorksOwnFailureIsPassedOnAndEndsIt() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			RuntimeException failure = new IllegalStateException();
			assertThatThrownBy(calls.mono(() -> Mono.error(failure))::block).isSameAs(failure);
			assertThatThrownBy(calls.mono(() -> {
				throw failure;
			})::block).isSameAs(failure);
			assertThat(calls.mono(() -> null).block()).isNull();
			assertThat(StubbornWork.beginDrain(context).describe()).isEmpty();
		});
	}

	@Test
	void aPublisherThatWasReturnedAsAnObjectFailsOnAFollower() {
		this.runner.run((context) -> {
			Mono<String> result = context.getBean(Calls.class).any(() -> Mono.just("ran"));
			context.getBean(TestLeadership.class).revoke();
			assertThatThrownBy(result::block).isInstanceOf(NotLeaderException.class);
		});
	}

	@Test
	void aPublisherThatCannotBeReplacedIsHandedOver() {
		this.runner.run((context) -> {
			ConnectableFlux<String> hot = Flux.just("ran").publish();
			assertThat(context.getBean(Calls.class).any(() -> hot)).isSameAs(hot);
		});
	}

	private Mono<String> blocking(String place, Callable<String> code) {
		Mono<String> work = Mono.fromCallable(code);
		// Like an HTTP client, it answers on a thread that knows nothing of the call.
		Mono<String> reply = Mono.create((sink) -> this.pool.execute(() -> sink.success("reply")));
		return switch (place) {
			case "subscribeOn" -> work.subscribeOn(ELASTIC);
			case "publishOn" -> Mono.just("").hide().publishOn(ELASTIC).then(work);
			case "delay" -> Mono.just("").hide().delayElement(Duration.ofMillis(1), ELASTIC).then(work);
			case "executor" -> work.hide().subscribeOn(Schedulers.fromExecutor(this.pool));
			case "subscribeOn after a reply" -> reply.flatMap((value) -> work.subscribeOn(ELASTIC));
			case "publishOn after a reply" -> reply.publishOn(ELASTIC).then(work);
			case "the subscriber's thread" -> work;
			default -> throw new IllegalArgumentException(place);
		};
	}

	@ParameterizedTest
	@ValueSource(strings = { "subscribeOn", "publishOn", "delay", "executor", "subscribeOn after a reply",
			"publishOn after a reply", "the subscriber's thread" })
	void blockingCodeCountsAfterItsSubscriberHasGivenUp(String place) {
		this.runner.run((context) -> {
			Leadership leadership = context.getBean(Leadership.class);
			CompletableFuture<Optional<Term>> term = new CompletableFuture<>();
			Disposable subscriber = context.getBean(Calls.class).mono(() -> blocking(place, () -> {
				term.complete(leadership.termOfCall());
				return this.job.run();
			})).subscribeOn(ELASTIC).subscribe();
			this.job.awaitStart();
			subscriber.dispose();
			assertThat(get(term)).isPresent().isEqualTo(leadership.currentTerm());
			this.job.holdsUp(StubbornWork.beginDrain(context));
		});
	}

	@Test
	void aLossInterruptsBlockingCodeAndWaitsForIt() {
		this.runner.run((context) -> {
			Future<String> result = context.getBean(Calls.class)
				.mono(() -> blocking("executor", this.job::run))
				.toFuture();
			this.job.awaitStart();
			TermWork work = StubbornWork.beginLoss(context);
			assertThatThrownBy(() -> get(result)).hasCauseInstanceOf(NotLeaderException.class);
			this.job.awaitInterrupt();
			this.job.holdsUp(work);
		});
	}

	@Test
	void codeThatALaterRequestRunsCountsToo() {
		this.runner.run((context) -> {
			BaseSubscriber<String> slow = new BaseSubscriber<>() {
				@Override
				protected void hookOnSubscribe(Subscription subscription) {
				}
			};
			context.getBean(Calls.class).flux(() -> Flux.range(0, 2).map((item) -> this.job.run())).subscribe(slow);
			this.pool.execute(() -> slow.request(1));
			this.job.awaitStart();
			slow.cancel();
			this.job.holdsUp(StubbornWork.beginDrain(context));
		});
	}

	@Test
	void theSubscribersOwnTasksAreNotLeaderWork() {
		this.runner.run((context) -> {
			context.getBean(Calls.class)
				.flux(() -> Flux.just(""))
				.publishOn(ELASTIC)
				.subscribe((item) -> this.job.run());
			this.job.awaitStart();
			Contexts.await().until(StubbornWork.beginDrain(context)::hasStopped);
		});
	}

	@Test
	void aPlainTaskCountsOnlyIfTheWorkItselfSchedulesIt() {
		this.runner.run((context) -> {
			Leadership leadership = context.getBean(Leadership.class);
			CompletableFuture<Optional<Term>> ofSubscriber = new CompletableFuture<>();
			context.getBean(Calls.class).flux(() -> {
				ELASTIC.schedule(this.job::run);
				return Flux.just("");
			})
				.subscribe(
						(item) -> Schedulers.parallel().schedule(() -> ofSubscriber.complete(leadership.termOfCall())));
			this.job.awaitStart();
			assertThat(get(ofSubscriber)).isEmpty();
			this.job.holdsUp(StubbornWork.beginDrain(context));
		});
	}

	@Test
	void cleaningUpAfterALossIsNotInterrupted() {
		this.runner.run((context) -> {
			CompletableFuture<String> other = new CompletableFuture<>();
			context.getBean(Calls.class).any(() -> other);
			CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
			context.getBean(Calls.class).flux(() -> Flux.<String>never().doOnCancel(() -> {
				Threads.await(Thread.currentThread()::isInterrupted, Duration.ofMillis(200));
				interrupted.complete(Thread.interrupted());
			}).cancelOn(ELASTIC)).onErrorComplete().subscribe();
			StubbornWork.beginLoss(context);
			Contexts.await().until(interrupted::isDone);
			other.complete("");
			assertThat(interrupted).isCompletedWithValue(false);
		});
	}

	@Test
	void blockingCodeCountsInAnApplicationThatDeclaresNoReactiveMethod() {
		this.runner.run((context) -> {
			Contexts.removeReactorHook();
			Disposable subscriber = context.getBean(Calls.class)
				.<Mono<String>>any(() -> blocking("subscribeOn", this.job::run))
				.subscribe();
			this.job.awaitStart();
			subscriber.dispose();
			this.job.holdsUp(StubbornWork.beginDrain(context));
		});
	}

	@Test
	void aSubscriberWithABacklogOfCallsDoesNotProlongADrain() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			Future<List<String>> results = Flux.range(0, 5)
				.concatMap((item) -> calls.mono(() -> blocking("subscribeOn", this.job::run)))
				.collectList()
				.toFuture();
			this.job.awaitStart();
			CompletableFuture<String> other = new CompletableFuture<>();
			calls.any(() -> other);
			StubbornWork.beginDrain(context);
			this.job.finish();
			assertThat(get(results)).containsExactly("done");
			other.complete("");
		});
	}

	@Test
	void aDrainingSubscriptionMayMakeGuardedCallsFromAnyThread() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			Sinks.Empty<Void> reply = Sinks.empty();
			Future<String> result = calls.mono(() -> reply.asMono().then(calls.mono(() -> Mono.just("inner"))))
				.toFuture();
			StubbornWork.beginDrain(context);
			assertThat(calls.mono(() -> Mono.just("new")).block()).isNull();
			reply.tryEmitEmpty();
			assertThat(get(result)).isEqualTo("inner");
		});
	}

	@Test
	void butNotOnceTheTermHasEnded() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			AtomicBoolean ran = new AtomicBoolean();
			Mono<String> result = calls.mono(() -> {
				context.getBean(Election.class).work().term().end();
				return calls.mono(() -> Mono.fromRunnable(() -> ran.set(true)));
			});
			assertThatThrownBy(result::block).isInstanceOf(NotLeaderException.class);
			assertThat(ran).isFalse();
		});
	}

	@Test
	void aSubscriptionThatIsCancelledAtOnceMakesNoCall() {
		this.runner.run((context) -> {
			AtomicBoolean ran = new AtomicBoolean();
			context.getBean(Calls.class).flux(() -> {
				ran.set(true);
				return Flux.never();
			}).doOnSubscribe(Subscription::cancel).subscribe();
			assertThat(ran).isFalse();
			assertThat(StubbornWork.beginDrain(context).describe()).isEmpty();
		});
	}

	@LeaderOnly
	static class Calls {

		Flux<String> flux(Supplier<Flux<String>> body) {
			return body.get();
		}

		Mono<String> mono(Supplier<Mono<String>> body) {
			return body.get();
		}

		Flow.Publisher<String> flow(Supplier<Flow.Publisher<String>> body) {
			return body.get();
		}

		Flowable<String> flowable(Supplier<Flowable<String>> body) {
			return body.get();
		}

		<T> T any(Supplier<T> body) {
			return body.get();
		}

	}

}
