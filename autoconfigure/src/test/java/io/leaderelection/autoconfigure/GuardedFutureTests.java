package io.leaderelection.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.ResponseEntity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@ExtendWith(OutputCaptureExtension.class)
class GuardedFutureTests {

	@AutoClose
	private final StubbornWork job = new StubbornWork();

	@AutoClose("shutdown")
	private final ExecutorService pool = Executors.newCachedThreadPool();

	private final ApplicationContextRunner runner = Contexts.off()
		.withPropertyValues(Contexts.LONG_DRAIN)
		.withBean(Calls.class);

	private CompletableFuture<String> start() {
		return CompletableFuture.supplyAsync(this.job::run, this.pool);
	}

	private Future<?> call(Calls calls, String kind) {
		return switch (kind) {
			case "CompletableFuture" -> calls.completable(this::start);
			case "CompletionStage" -> calls.stage(this::start).toCompletableFuture();
			case "minimal stage" -> calls.stage(() -> start().minimalCompletionStage()).toCompletableFuture();
			case "Future" -> calls.plain(() -> this.pool.submit(this.job::run));
			case "Object" -> calls.any(this::start);
			case "entity" -> calls.entity(() -> ResponseEntity.ok(start())).getBody();
			case "FutureTask" -> calls.task(() -> (FutureTask<String>) this.pool.submit(this.job::run));
			case "hidden FutureTask" ->
				calls.<FutureTask<String>>any(() -> (FutureTask<String>) this.pool.submit(this.job::run));
			case "subclass" -> calls.special(this::startSpecial);
			case "hidden subclass" -> calls.bounded(this::startSpecial).itself();
			default -> throw new IllegalArgumentException(kind);
		};
	}

	private Special startSpecial() {
		return (Special) new Special().completeAsync(this.job::run, this.pool);
	}

	@ParameterizedTest
	@ValueSource(strings = { "CompletableFuture", "CompletionStage", "minimal stage", "Future", "Object", "entity",
			"FutureTask", "hidden FutureTask", "subclass", "hidden subclass" })
	void aHandoverWaitsForTheFuture(String kind) {
		this.runner.run((context) -> {
			Future<?> result = call(context.getBean(Calls.class), kind);
			this.job.holdsUp(StubbornWork.beginDrain(context));
			assertThat(result.get(Contexts.PATIENCE_SECONDS, TimeUnit.SECONDS)).isEqualTo("done");
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "CompletableFuture", "CompletionStage", "Future", "Object", "entity" })
	void theCallersCancelOrTimeoutEndsNothing(String kind, CapturedOutput output) {
		this.runner.run((context) -> {
			Future<?> cancelled = call(context.getBean(Calls.class), kind);
			CompletableFuture<?> timed = (CompletableFuture<?>) call(context.getBean(Calls.class), kind);
			cancelled.cancel(true);
			assertThatThrownBy(timed.orTimeout(1, TimeUnit.MILLISECONDS)::join)
				.hasCauseInstanceOf(TimeoutException.class);
			this.job.holdsUp(StubbornWork.beginDrain(context));
			assertThat(output).doesNotContain("may still be running");
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "CompletableFuture", "Future" })
	void aLossCancelsTheCallersCopyAndWaitsForTheWork(String kind) {
		this.runner.run((context) -> {
			Future<?> result = call(context.getBean(Calls.class), kind);
			TermWork work = StubbornWork.beginLoss(context);
			Contexts.await().until(result::isCancelled);
			this.job.holdsUp(work);
		});
	}

	@Test
	void soDoesTheDrainTimeout() {
		this.runner.withPropertyValues("leader-election.drain-timeout=100ms").run((context) -> {
			CompletableFuture<String> own = start();
			Future<?> result = context.getBean(Calls.class).completable(() -> own);
			TermWork work = StubbornWork.beginDrain(context);
			Contexts.await().until(result::isCancelled);
			assertThat(own).isNotDone();
			this.job.holdsUp(work);
		});
	}

	@Test
	void aFutureThatCompletesAfterTheTermIsNoSuccess() {
		this.runner.run((context) -> {
			CompletableFuture<String> own = new CompletableFuture<>();
			Future<?> result = context.getBean(Calls.class).completable(() -> own);
			context.getBean(Election.class).work().term().end();
			own.complete("late");
			assertThat(result).isCancelled();
		});
	}

	@Test
	void anOuterMethodMayReturnTheCopyOfAnInnerOne() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			CompletableFuture<String> inner = calls.completable(this::start);
			CompletableFuture<String> derived = inner.thenApply(String::trim);
			calls.stage(() -> derived);
			calls.plain(() -> new FutureTask<>(() -> "") {
				@Override
				public boolean isDone() {
					return inner.isDone();
				}

				@Override
				public String get() {
					return inner.join();
				}
			});
			TermWork work = StubbornWork.beginLoss(context);
			Contexts.await().until(derived::isDone);
			this.job.holdsUp(work);
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "cancelled", "timed out", "timed out earlier in the chain", "plain", "subclass" })
	void aFutureThatProvesNothingIsCountedOnceAndForGood(String kind, CapturedOutput output) {
		this.runner.withPropertyValues("leader-election.drain-timeout=300ms").run((context) -> {
			Calls calls = context.getBean(Calls.class);
			Election election = context.getBean(Election.class);
			TermWork work = election.work();
			for (int call = 0; call < 3; call++) {
				assertThatThrownBy(endWithoutProof(calls, kind)::get).isNotNull();
			}
			Contexts.await()
				.until(() -> work.describe().matches("[^ ]*Calls[^ ]*, whose end is unknown, the event listeners"));
			election.beginStop();
			Contexts.await().until(() -> election.status().workOverdue());
			for (int renewal = 0; renewal < 3; renewal++) {
				OptionalLong before = election.status().renewedAt();
				Contexts.await().until(() -> !election.status().renewedAt().equals(before));
			}
			assertThat(work.describe()).endsWith("whose end is unknown");
			assertThat(output.getAll().lines()).filteredOn((line) -> line.contains("may still be running"))
				.singleElement()
				.asString()
				.contains("WARN", "GuardedFutureTests$Calls.", "leave cancel() and orTimeout() to the caller");
		});
	}

	private Future<?> endWithoutProof(Calls calls, String kind) {
		CompletableFuture<String> own = new CompletableFuture<>();
		FutureTask<String> task = new FutureTask<>(() -> "");
		Future<?> result = switch (kind) {
			case "cancelled" -> calls.completable(() -> own);
			case "timed out" -> calls.completable(() -> own.orTimeout(1, TimeUnit.MILLISECONDS));
			case "plain" -> calls.plain(() -> task);
			case "subclass" -> calls.special(Special::new);
			default -> calls.completable(() -> own.orTimeout(1, TimeUnit.MILLISECONDS).thenApply(String::trim));
		};
		switch (kind) {
			case "cancelled" -> own.cancel(true);
			case "subclass" -> result.cancel(true);
			default -> task.cancel(true);
		}
		return result;
	}

	@Test
	void aLossAloneDoesNotEndWorkWhoseEndIsUnknown() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			calls.completable(() -> CompletableFuture.failedFuture(new TimeoutException()));
			Future<?> witness = calls.stage(this::start).toCompletableFuture();
			TermWork work = StubbornWork.beginLoss(context);
			Contexts.await().until(witness::isDone);
			this.job.finish();
			Contexts.await().until(() -> !work.describe().contains("stage()"));
			assertThat(work.describe()).endsWith("completable(), whose end is unknown");
			context.getBean(Election.class).beginStop();
		});
	}

	@Test
	void theWorksOwnOutcomeReachesTheCallerAndEndsIt() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			RuntimeException failure = new IllegalStateException();
			assertThat(calls.stage(() -> CompletableFuture.completedStage("x"))).isCompletedWithValue("x");
			assertThat(calls.completable(() -> CompletableFuture.completedFuture("x"))).isCompletedWithValue("x");
			assertThat(calls.completable(() -> null)).isNull();
			assertThatThrownBy(calls.completable(() -> CompletableFuture.failedFuture(failure))::get).cause()
				.isSameAs(failure);
			assertThatThrownBy(calls.plain(() -> this.pool.submit(() -> {
				throw new TimeoutException();
			}))::get).cause().isInstanceOf(TimeoutException.class);
			assertThat(StubbornWork.beginDrain(context).describe()).isEmpty();
		});
	}

	@Test
	void thousandsOfOpenFuturesWithBlockingCallbacksCostFewThreadsAndDoNotDelayTheRevocation() {
		this.runner.run((context) -> {
			Calls calls = context.getBean(Calls.class);
			CompletableFuture<String> own = new CompletableFuture<>();
			FutureTask<String> task = new FutureTask<>(() -> "");
			List<Future<?>> copies = new ArrayList<>();
			int threads = Thread.activeCount();
			for (int call = 0; call < 1500; call++) {
				copies.add(calls.completable(() -> own).whenComplete((value, failure) -> this.job.run()));
				copies.add(calls.plain(() -> task));
			}
			TermWork work = StubbornWork.beginLoss(context);
			this.job.awaitStart();
			assertThat(Thread.activeCount()).isLessThan(threads + 20);
			this.job.finish();
			Contexts.await().until(() -> copies.stream().allMatch(Future::isDone));
			own.complete("");
			assertThat(work.hasStopped()).isFalse();
			task.run();
			Contexts.await().until(work::hasStopped);
		});
	}

	@Test
	void aDrainingCallStillHasItsTerm() {
		this.runner.run((context) -> {
			Leadership leadership = context.getBean(Leadership.class);
			Term term = leadership.currentTerm().orElseThrow();
			assertThat(leadership.termOfCall()).isEmpty();
			Optional<Term> seen = context.getBean(Calls.class).any(() -> {
				StubbornWork.beginDrain(context);
				assertThat(leadership.currentTerm()).isEmpty();
				return leadership.termOfCall();
			});
			assertThat(seen).containsSame(term);
		});
	}

	static class Special extends CompletableFuture<String> {

		Special itself() {
			return this;
		}

	}

	@LeaderOnly
	static class Calls {

		CompletableFuture<String> completable(Supplier<CompletableFuture<String>> body) {
			return body.get();
		}

		CompletionStage<String> stage(Supplier<CompletionStage<String>> body) {
			return body.get();
		}

		Future<String> plain(Supplier<Future<String>> body) {
			return body.get();
		}

		FutureTask<String> task(Supplier<FutureTask<String>> body) {
			return body.get();
		}

		Special special(Supplier<Special> body) {
			return body.get();
		}

		<T> T any(Supplier<T> body) {
			return body.get();
		}

		<F extends Future<?>> F bounded(Supplier<F> body) {
			return body.get();
		}

		<T> ResponseEntity<T> entity(Supplier<ResponseEntity<T>> body) {
			return body.get();
		}

	}

}
