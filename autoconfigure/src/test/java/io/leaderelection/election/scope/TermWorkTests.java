package io.leaderelection.election.scope;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Admission and interruption, with the test playing the clock and the stopping threads.
 */
class TermWorkTests {

	private long now;

	private int stops;

	private final List<String> cancelled = new ArrayList<>();

	private final Deque<Runnable> stopping = new ArrayDeque<>();

	private final LeaseTerm term = new LeaseTerm(7, 10, () -> this.now);

	private final TermWork work = new TermWork(this.term, new TermWork.Stoppers(this.stopping::add, this.stopping::add),
			(urgency) -> this.cancelled.add("listener " + urgency), () -> this.stops++);

	@AfterEach
	void clearInterrupt() {
		Thread.interrupted();
	}

	private WorkPermit admitAsync(String name, Urgency stopsAt) {
		return this.work.admit(name, stopsAt, () -> this.cancelled.add(name));
	}

	private void interrupt(Urgency urgency) {
		this.work.interrupt(urgency);
		runStoppers();
	}

	private void runStoppers() {
		while (!this.stopping.isEmpty()) {
			this.stopping.poll().run();
		}
	}

	@Test
	void nothingIsAdmittedOnAnExpiredTermEvenInsideAJob() {
		try (WorkPermit outer = this.work.admit("outer", Urgency.LOSS)) {
			assertThat(outer).isNotNull();
			this.now = 10;
			assertThat(this.work.admit("inner", Urgency.LOSS)).isNull();
			assertThat(admitAsync("inner", Urgency.LOSS)).isNull();
		}
		assertThat(this.work.admit("later", Urgency.LOSS)).isNull();
	}

	@Test
	void aThreadLeavesTheWorkWhenAnotherClosesItsPermit() {
		CompletableFuture.runAsync(this.work.adoptThisThread("a coroutine")::close).join();
		this.now = 10;
		assertThat(TermWork.ofThisThread()).isNull();
		assertThat(TermWork.interruptThisThreadIfLost()).isFalse();
	}

	@Test
	void aDrainAdmitsOnlyWhatRunningWorkStartsOnItsOwnThread() {
		try (WorkPermit outer = this.work.admit("outer", Urgency.LOSS)) {
			this.term.beginDrain();
			this.work.admit("inner", Urgency.LOSS).close();
			admitAsync("inner", Urgency.LOSS).close();
			assertThat(this.work.termOfThisThread()).contains(this.term);
			assertThat(CompletableFuture.supplyAsync(() -> this.work.admit("other", Urgency.LOSS)).join()).isNull();
			assertThat(this.work.describe()).isEqualTo("outer, the event listeners");
			assertThat(outer).isNotNull();
		}
		assertThat(this.work.termOfThisThread()).isEmpty();
		assertThat(this.work.admit("later", Urgency.LOSS)).isNull();
		assertThat(admitAsync("later", Urgency.LOSS)).isNull();
	}

	@Test
	void itStopsOnceWhenTheLastJobAndTheRevokedEventAreDoneAndThenForGood() {
		admitAsync("early", Urgency.LOSS).close();
		WorkPermit first = admitAsync("first", Urgency.LOSS);
		WorkPermit second = admitAsync("second", Urgency.LOSS);
		this.work.revokedEventDelivered();
		first.close();
		first.close();
		assertThat(this.work.hasStopped()).isFalse();
		assertThat(this.stops).isZero();
		second.close();
		assertThat(admitAsync("late", Urgency.LOSS)).isNull();
		assertThat(this.work.adoptThisThread("late")).isNull();
		assertThat(this.work.termOfThisThread()).isEmpty();
		assertThat(this.work.hasStopped()).isTrue();
		assertThat(this.stops).isOne();
	}

	@Test
	void eachUrgencyReachesItsOwnWorkAndNeverOnTheCallersThread() {
		admitAsync("task", Urgency.DRAIN);
		admitAsync("call", Urgency.LOSS);
		this.work.interrupt(Urgency.DRAIN);
		assertThat(this.cancelled).isEmpty();
		runStoppers();
		assertThat(this.cancelled).containsExactlyInAnyOrder("task", "listener DRAIN");
		this.cancelled.clear();
		interrupt(Urgency.OVERDUE);
		interrupt(Urgency.LOSS);
		assertThat(this.cancelled).containsExactlyInAnyOrder("task", "call", "listener OVERDUE");
	}

	@Test
	void workThatIsAdoptedAfterALossIsCountedAndStopped() {
		this.term.end();
		interrupt(Urgency.LOSS);
		WorkPermit adopted = this.work.adopt("future", () -> this.cancelled.add("future"));
		try (WorkPermit moved = this.work.adoptThisThread("moved")) {
			runStoppers();
			assertThat(Thread.currentThread().isInterrupted()).isTrue();
			assertThat(moved).isNotNull();
		}
		this.work.revokedEventDelivered();
		assertThat(this.cancelled).contains("future");
		assertThat(this.work.hasStopped()).isFalse();
		adopted.close();
		assertThat(this.work.hasStopped()).isTrue();
	}

	@Test
	void followedWorkIsCountedAndHearsOfALossAndTheDrainTimeoutButNotOfADrain() {
		List<Urgency> heard = new ArrayList<>();
		WorkPermit followed = this.work.follow("future", Urgency.LOSS, heard::add);
		List.of(Urgency.DRAIN, Urgency.LOSS, Urgency.OVERDUE).forEach(this::interrupt);
		this.work.revokedEventDelivered();
		assertThat(heard).containsExactly(Urgency.LOSS, Urgency.OVERDUE);
		assertThat(this.work.hasStopped()).isFalse();
		followed.close();
		assertThat(this.work.hasStopped()).isTrue();
	}

	@Test
	void anInterruptEndsWithTheOutermostJob() {
		WorkPermit outer = this.work.admit("outer", Urgency.LOSS);
		WorkPermit inner = this.work.admit("inner", Urgency.LOSS);
		interrupt(Urgency.DRAIN);
		assertThat(Thread.currentThread().isInterrupted()).isFalse();
		interrupt(Urgency.LOSS);
		inner.close();
		assertThat(Thread.currentThread().isInterrupted()).isTrue();
		outer.close();
		assertThat(Thread.currentThread().isInterrupted()).isFalse();
	}

	@Test
	void anInterruptThatIsStillOnItsWayMissesTheThreadsNextWork() {
		WorkPermit job = this.work.admit("call", Urgency.LOSS);
		this.work.interrupt(Urgency.LOSS);
		this.stopping.poll().run();
		job.close();
		runStoppers();
		assertThat(Thread.currentThread().isInterrupted()).isFalse();
	}

	@Test
	void someoneElsesInterruptIsKept() {
		WorkPermit job = this.work.admit("call", Urgency.LOSS);
		Thread.currentThread().interrupt();
		job.close();
		assertThat(Thread.currentThread().isInterrupted()).isTrue();
	}

	@Test
	void aShieldedJobIsInterruptedOnlyWhenItIsOverdue() {
		WorkPermit job = this.work.admit("task", Urgency.DRAIN);
		interrupt(Urgency.DRAIN);
		this.work.shieldThisThread();
		interrupt(Urgency.LOSS);
		assertThat(Thread.currentThread().isInterrupted()).isFalse();
		interrupt(Urgency.OVERDUE);
		assertThat(Thread.currentThread().isInterrupted()).isTrue();
		job.close();
	}

	@Test
	void aThreadKnowsTheInnermostWorkThatItIsIn() {
		TermWork other = otherWork();
		WorkPermit outer = this.work.admit("task", Urgency.LOSS);
		WorkPermit inner = other.admit("call", Urgency.LOSS);
		assertThat(TermWork.ofThisThread()).isSameAs(other);
		outer.close();
		assertThat(this.work.termOfThisThread()).isEmpty();
		assertThat(TermWork.ofThisThread()).isSameAs(other);
		inner.close();
		assertThat(TermWork.ofThisThread()).isNull();
	}

	@ParameterizedTest
	@CsvSource({ "true, true", "true, false", "false, true", "false, false" })
	void workInAnotherTermClearsOnlyItsOwnInterrupt(boolean outerIsLost, boolean shields) {
		TermWork other = otherWork();
		WorkPermit task = this.work.admit("task", Urgency.DRAIN);
		WorkPermit call = other.admit("keyed call", Urgency.LOSS);
		other.interrupt(Urgency.LOSS);
		if (outerIsLost) {
			this.work.interrupt(Urgency.LOSS);
		}
		runStoppers();
		if (shields) {
			other.shieldThisThread();
		}
		call.close();
		assertThat(Thread.currentThread().isInterrupted()).isEqualTo(outerIsLost);
		task.close();
		assertThat(Thread.currentThread().isInterrupted()).isFalse();
	}

	private TermWork otherWork() {
		return new TermWork(new LeaseTerm(8, 10, () -> this.now),
				new TermWork.Stoppers(this.stopping::add, this.stopping::add), (urgency) -> {
				}, () -> {
				});
	}

	@Test
	void onlyTheNamedThreadsAreExcused() {
		WorkPermit call = this.work.admit("call", Urgency.LOSS);
		admitAsync("future", Urgency.LOSS);
		this.work.revokedEventDelivered();
		this.work.excuse((thread) -> false);
		assertThat(this.work.describe()).isEqualTo("call, future");
		this.work.excuse((thread) -> true);
		assertThat(this.work.describe()).isEqualTo("future");
		call.close();
		assertThat(this.work.hasStopped()).isFalse();
	}

	@Test
	void aLogLineNamesTenKindsOfWork() {
		TermWork busy = new TermWork(this.term, null, null, null);
		IntStream.range(0, 3000).forEach((i) -> busy.admit("job" + i % 10, Urgency.LOSS, null));
		assertThat(busy.describe()).startsWith("job0, job1").endsWith("job9 and 1 more");
	}

}
