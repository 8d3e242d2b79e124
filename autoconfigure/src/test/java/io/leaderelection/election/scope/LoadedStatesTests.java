package io.leaderelection.election.scope;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.ShardState;
import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.BDDMockito.willAnswer;
import static org.mockito.Mockito.mock;

/**
 * Everything runs on the test's thread, unless it is queued for the events.
 */
class LoadedStatesTests {

	private final List<Runnable> eventThread = new ArrayList<>();

	private final List<String> unloads = new ArrayList<>();

	private long now;

	private Runnable onReadingTheClock = () -> {
	};

	private final LeaseTerm term = new LeaseTerm(1, 1, () -> {
		this.onReadingTheClock.run();
		return 0;
	});

	private final Scope scope = scope();

	private Scope scope() {
		Platform platform = mock();
		willAnswer((call) -> {
			call.<Runnable>getArgument(1).run();
			return null;
		}).given(platform).after(eq(0L), any());
		willAnswer((call) -> this.now).given(platform).now();
		long second = Timings.SECOND;
		return new Scope(0, mock(), (event) -> List.of(), new EventQueue(() -> this.eventThread::add),
				new TermWork.Stoppers(Runnable::run, (cancel) -> {
				}), new TaskSupervisor(new Timings(15 * second, 10 * second, 2 * second, 10 * second), platform,
						SupervisedTask::run));
	}

	private TermWork grant(ShardState.Unloader<Term> unloader) {
		return this.scope.grant(this.term, List.of(new NamedState<>("cache",
				new ShardStateAccess<>(ShardState.of((shard, given) -> given, unloader)), WorkMonitor.NONE)));
	}

	private void runEvents() {
		while (!this.eventThread.isEmpty()) {
			this.eventThread.remove(0).run();
		}
	}

	private void note(Term kept) {
		this.unloads.add((kept.isValid() ? "valid" : "invalid") + (Thread.interrupted() ? ", interrupted" : ""));
	}

	@Test
	void afterALossTheUnloaderIsLeftToCleanUpAndKnowsNotToWrite() {
		TermWork work = grant(this::note);
		this.term.end();
		this.scope.revoke(Reason.LOST);
		this.scope.interrupt(Urgency.LOSS);
		runEvents();
		assertThat(this.unloads).containsExactly("invalid");
		assertThat(work.hasStopped()).isTrue();
	}

	@Test
	void aLossInterruptsAnUnloaderThatMayBeWriting() {
		grant((kept) -> {
			note(kept);
			this.term.end();
			this.scope.interrupt(Urgency.LOSS);
			note(kept);
		});
		this.term.beginDrain();
		this.scope.revoke(Reason.STEPPED_DOWN);
		this.scope.interrupt(Urgency.DRAIN);
		runEvents();
		assertThat(this.unloads).containsExactly("valid", "invalid, interrupted");
	}

	@Test
	void theDrainTimeoutLeavesAnUnloaderAloneButALaterLossDoesNot() {
		grant((kept) -> {
			this.term.timeOut();
			this.scope.interrupt(Urgency.OVERDUE);
			note(kept);
			this.term.end();
			this.scope.interrupt(Urgency.LOSS);
			note(kept);
		});
		this.term.beginDrain();
		this.scope.revoke(Reason.STEPPED_DOWN);
		runEvents();
		assertThat(this.unloads).containsExactly("valid", "invalid, interrupted");
	}

	private void handOver() {
		this.term.beginDrain();
		this.scope.revoke(Reason.STEPPED_DOWN);
		runEvents();
	}

	@Test
	void anUnloaderThatThrowsIsCalledAgainBeforeTheShardMoves() {
		TermWork work = grant((kept) -> {
			note(kept);
			assertThat(this.scope.isWorking()).isTrue();
			if (this.unloads.size() < 3) {
				throw new IOException("The database is away");
			}
			this.unloads.add("saved");
		});
		handOver();
		assertThat(this.unloads).containsExactly("valid", "valid", "valid", "saved");
		assertThat(work.hasStopped()).isTrue();
	}

	@Test
	void anUnloaderThatKeepsThrowingHoldsItsShardForHalfTheDrainTimeout() {
		TermWork work = grant((kept) -> {
			note(kept);
			this.now += 2 * Timings.SECOND;
			throw new IOException("The database is gone");
		});
		this.now = 60 * Timings.SECOND;
		handOver();
		assertThat(this.unloads).hasSize(3);
		assertThat(work.hasStopped()).isTrue();
	}

	@Test
	void anUnloaderIsNotCalledAgainAfterALoss() {
		TermWork work = grant((kept) -> {
			note(kept);
			this.now += Timings.SECOND;
			// It is still valid when the unloader throws, and ends in the wait.
			this.onReadingTheClock = () -> this.onReadingTheClock = this.term::end;
			throw new IOException("The database is away");
		});
		handOver();
		assertThat(this.unloads).containsExactly("valid");
		assertThat(work.hasStopped()).isTrue();
	}

	@Test
	void aCallThatADrainOvertakesIsNotAdmittedBesideTheUnloader() {
		TermWork work = grant(this::note);
		runEvents();
		this.onReadingTheClock = () -> {
			this.onReadingTheClock = () -> {
			};
			this.term.beginDrain();
			work.revokedEventDelivered();
		};
		assertThat(work.admit("a call", Urgency.LOSS)).isNull();
		runEvents();
		assertThat(this.unloads).hasSize(1);
		assertThat(work.hasStopped()).isTrue();
	}

}
