package io.leaderelection.guard.async;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor.Run;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mockito.Mockito;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;

class GuardedCallTests {

	private final UnknownEnds unknownEnds = new UnknownEnds();

	@ParameterizedTest
	@EnumSource(names = { "FUTURE_ABANDONED", "WRITE_LOST" })
	void callsWhoseEndIsUnknownCountAsOneInEachTermHoweverTheyAlternate(UnknownEnds.Cause cause) {
		AtomicInteger toldToStop = new AtomicInteger();
		List<TermWork> terms = List.of(newWork(toldToStop), newWork(toldToStop), newWork(toldToStop));
		for (int call = 0; call < 100_000; call++) {
			abandon(terms.get(call % terms.size()), cause);
		}
		terms.forEach((work) -> work.interrupt(Urgency.LOSS));
		assertThat(toldToStop).hasValue(terms.size());
	}

	@Test
	void aTermIsNotKeptOnceItIsOver() {
		WeakReference<TermWork> work = new WeakReference<>(newWork(new AtomicInteger()));
		abandon(work.get(), UnknownEnds.Cause.WRITE_LOST);
		Awaitility.await().until(() -> {
			System.gc();
			return work.get() == null;
		});
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void whatAnObserverThrowsAtTheEndIsLoggedAndTheWorkStillEnds(CapturedOutput output) {
		TermWork work = newWork(new AtomicInteger());
		GuardedCall call = new GuardedCall("Reports.build()", null, work, false, this.unknownEnds);
		CompletableFuture<String> result = new CompletableFuture<>();
		Future<?> copy = (Future<?>) new FutureTracker().follow(result, Future.class, call, false);
		Run run = Mockito.mock(Run.class);
		Mockito.doThrow(new IllegalStateException("a broken handler")).when(run).close();
		call.closeAtEnd(run);
		result.complete("done");
		assertThat(copy).isDone();
		assertThat(work.describe()).doesNotContain("Reports.build()");
		assertThat(output).contains("Reports.build()", "a broken handler");
	}

	private void abandon(TermWork work, UnknownEnds.Cause cause) {
		GuardedCall call = new GuardedCall("Feed.follow()", "key", work, true, this.unknownEnds);
		call.goOn((urgency) -> {
		});
		call.endUnknown(null, cause);
	}

	private static TermWork newWork(AtomicInteger toldToStop) {
		return new TermWork(new LeaseTerm(1, 1, () -> 0),
				new TermWork.Stoppers(Runnable::run, (stop) -> toldToStop.incrementAndGet()), (urgency) -> {
				}, () -> {
				});
	}

}
