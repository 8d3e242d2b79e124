package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import kotlinx.coroutines.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

class MvcHandlerTests extends HandlerContract {

	@Override
	SpringApplicationBuilder application() {
		return new SpringApplicationBuilder(Routes.class, Later.class).web(WebApplicationType.SERVLET);
	}

	@Override
	Stream<String> handlers() {
		return Stream.concat(super.handlers(), Stream.of("/callable", "/task"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "/write/deferred", "/write/emitter", "/write/streaming" })
	void theOtherResultsAreRefusedAndWaitedForToo(String path) throws IOException {
		aHandoverWaitsForTheHandler(path);
		election().revoke();
		assertRefused(connect(path));
	}

	@ParameterizedTest
	@ValueSource(strings = { "/write/deferred", "/write/emitter" })
	void aLossAnswersAtOnceAndCannotSeeTheWorkEnd(String path) throws IOException {
		Socket socket = connect(path);
		this.job.awaitStart();
		TermWork work = StubbornWork.beginLoss(this.context);
		assertRefused(socket);
		countsUntilTheDrainTimeout(work);
	}

	@ParameterizedTest
	@ValueSource(strings = { "/deferred-briefly", "/write/deferred-briefly" })
	void aRequestThatHasHadItsAnswerHoldsUpNothing(String path) {
		assertThat(send(path).join().body()).isEqualTo("too late");
		handOver();
	}

	@Test
	void butItsWorkOnTheTermsExecutorDoes() {
		assertThat(send("/deferred-counted").join().body()).isEqualTo("too late");
		this.job.awaitStart();
		this.job.holdsUp(StubbornWork.beginDrain(this.context));
	}

	@Test
	void aDrainAnswersADeferredRead() throws IOException {
		assertEndsInADrain("/deferred", "deferredRead");
	}

	@Test
	void aDrainEndsAnEmitterOfEvents() {
		assertEndsAsEvents("/emitter", "emitterRead");
	}

	@Test
	void andAStreamedBodyOfThem() throws Exception {
		InputStream body = open("/streaming-events");
		handOver();
		assertThat(body.readAllBytes()).isNotEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "/streaming-until-interrupted", "/streaming-deaf", "/emitter-of-data" })
	void aDrainBreaksAnyOtherBody(String path) throws Exception {
		InputStream body = open(path);
		CompletableFuture<Void> broken = CompletableFuture
			.runAsync(() -> assertThatIOException().isThrownBy(() -> body.transferTo(OutputStream.nullOutputStream())));
		handOver();
		broken.join();
	}

	private void countsUntilTheDrainTimeout(TermWork work) {
		Contexts.await().until(() -> work.describe().matches("[^ ]*, whose end is unknown"));
		work.interrupt(Urgency.OVERDUE);
		Contexts.await().until(work::hasStopped);
	}

	@Test
	void theDrainTimeoutEndsAnEmitterButWaitsForADeferredResult() throws IOException {
		CompletableFuture<HttpResponse<String>> deferred = send("/write/deferred");
		Socket emitter = connect("/write/emitter");
		this.job.awaitStart();
		this.job.awaitStart();
		TermWork work = StubbornWork.beginDrain(this.context);
		work.interrupt(Urgency.OVERDUE);
		assertRefused(emitter);
		Contexts.await().until(() -> work.describe().matches("[^ ]*deferred\\(\\)"));
		this.job.holdsUp(work);
		assertThat(deferred.join().body()).isEqualTo("done");
	}

	@Test
	void aStreamingBodyThatALossCutsShortIsBroken() throws Exception {
		assertBrokenByALoss("/streaming-until-interrupted");
	}

	@Test
	void aTaskThatTimesOutCountsUntilItsThreadIsDone() {
		send("/task-briefly").join();
		this.job.awaitStart();
		this.job.holdsUp(StubbornWork.beginDrain(this.context));
	}

	@Test
	void aQueuedTaskRunsInADrainButNotAfterALoss() throws Exception {
		BlockingQueue<Runnable> queue = this.context.getBean(Later.class).queue();
		this.job.finish();
		CompletableFuture<HttpResponse<String>> drained = send("/queued");
		Runnable first = queue.take();
		assertThat(StubbornWork.beginDrain(this.context).hasStopped()).isFalse();
		first.run();
		assertThat(drained.join().body()).isEqualTo("done");
		this.job.awaitStart();

		election().grant();
		Socket lost = connect("/queued");
		Runnable second = queue.take();
		CompletableFuture<String> otherWork = new CompletableFuture<>();
		this.context.getBean(Later.class).follow(otherWork);
		StubbornWork.beginLoss(this.context);
		second.run();
		assertRefused(lost);
		assertThat(this.job.hasStarted()).isFalse();
		otherWork.complete("");
	}

	@Test
	void aTaskThatNeverRunsHoldsNothingUp() {
		assertThat(send("/rejected").join().body()).isEqualTo("caught");
		assertThat(send("/discarded").join().body()).isEqualTo("served");
		Contexts.await().until(StubbornWork.beginDrain(this.context)::hasStopped);
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Routes {

		@Bean
		RouterFunction<ServerResponse> routes(Later later) {
			return RouterFunctions.route().POST("/write/function", later::function).GET("/discarded", (request) -> {
				later.callable();
				return ServerResponse.ok().body("served");
			}).build();
		}

	}

	@RestController
	static class Later {

		private final BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>();

		private final Job job;

		private final Leadership leadership;

		Later(Job job, Leadership leadership) {
			this.job = job;
			this.leadership = leadership;
		}

		BlockingQueue<Runnable> queue() {
			return this.queue;
		}

		@LeaderOnly
		CompletableFuture<String> follow(CompletableFuture<String> future) {
			return future;
		}

		@LeaderOnly
		ServerResponse function(ServerRequest request) {
			return ServerResponse.ok().body(this.job.run());
		}

		@LeaderOnly
		@GetMapping("/callable")
		Callable<String> callable() {
			return this.job::run;
		}

		@LeaderOnly
		@GetMapping("/task")
		WebAsyncTask<String> task() {
			return new WebAsyncTask<>(this.job::run);
		}

		@LeaderOnly
		@GetMapping("/task-briefly")
		WebAsyncTask<String> taskBriefly() {
			return new WebAsyncTask<>(1000L, new SimpleAsyncTaskExecutor(), this.job::run);
		}

		@LeaderOnly
		@GetMapping("/queued")
		WebAsyncTask<String> queued() {
			return new WebAsyncTask<>(null, new TaskExecutorAdapter(this.queue::add), this.job::run);
		}

		@LeaderOnly
		@GetMapping("/rejected")
		WebAsyncTask<String> rejected() {
			return new WebAsyncTask<>(null, new TaskExecutorAdapter((task) -> {
				throw new RejectedExecutionException();
			}), this.job::run);
		}

		@LeaderOnly
		@PostMapping("/write/deferred")
		DeferredResult<String> deferred() {
			DeferredResult<String> result = new DeferredResult<>();
			this.job.start().thenAccept(result::setResult);
			return result;
		}

		@LeaderOnly
		@RequestMapping({ "/deferred-briefly", "/write/deferred-briefly" })
		DeferredResult<String> deferredBriefly() {
			return new DeferredResult<>(1L, "too late");
		}

		@LeaderOnly
		@GetMapping("/deferred-counted")
		DeferredResult<String> deferredCounted() {
			DeferredResult<String> result = deferredBriefly();
			this.leadership.termOfCall()
				.orElseThrow()
				.executor(new SimpleAsyncTaskExecutor())
				.execute(() -> result.setResult(this.job.run()));
			return result;
		}

		@LeaderOnly
		@GetMapping("/deferred")
		DeferredResult<String> deferredRead() {
			return new DeferredResult<>(0L);
		}

		@LeaderOnly
		@GetMapping("/emitter")
		SseEmitter emitterRead() {
			return new SseEmitter(0L);
		}

		@LeaderOnly
		@GetMapping("/emitter-of-data")
		ResponseBodyEmitter emitterOfData() throws IOException {
			ResponseBodyEmitter emitter = new ResponseBodyEmitter(0L);
			emitter.send("first");
			return emitter;
		}

		@LeaderOnly
		@GetMapping("/streaming-events")
		ResponseEntity<StreamingResponseBody> streamingEvents() {
			return ResponseEntity.ok().contentType(MediaType.TEXT_EVENT_STREAM).body(streamingUntilInterrupted());
		}

		@LeaderOnly
		@GetMapping("/streaming-deaf")
		StreamingResponseBody streamingDeaf() {
			return (body) -> {
				while (true) {
					body.write(new byte[32_768]);
				}
			};
		}

		@LeaderOnly
		@PostMapping("/write/emitter")
		SseEmitter emitter() {
			SseEmitter emitter = new SseEmitter();
			this.job.start().thenAccept((value) -> {
				try {
					emitter.send(value);
					emitter.complete();
				}
				catch (IOException ex) {
					emitter.completeWithError(ex);
				}
			});
			return emitter;
		}

		@LeaderOnly
		@PostMapping("/write/streaming")
		ResponseEntity<StreamingResponseBody> streaming() {
			return ResponseEntity.ok((body) -> body.write(this.job.run().getBytes(StandardCharsets.UTF_8)));
		}

		@LeaderOnly
		@GetMapping("/streaming-until-interrupted")
		StreamingResponseBody streamingUntilInterrupted() {
			return (body) -> {
				// More than the server buffers, since Spring 7 ignores a flush.
				body.write(new byte[32_768]);
				while (!Thread.interrupted()) {
					LockSupport.park();
				}
			};
		}

	}

}
