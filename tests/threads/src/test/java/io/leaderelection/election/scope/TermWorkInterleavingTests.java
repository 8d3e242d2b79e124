package io.leaderelection.election.scope;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

import io.leaderelection.election.rules.Urgency;
import io.leaderelection.interleaving.OneTerm;
import org.junit.jupiter.api.Test;

import static io.leaderelection.interleaving.Interleavings.explore;
import static io.leaderelection.interleaving.Interleavings.race;
import static io.leaderelection.interleaving.Interleavings.require;

class TermWorkInterleavingTests {

	@Test
	void aCallIsRefusedOrTheDrainWaitsForIt() {
		explore(() -> {
			OneTerm one = new OneTerm();
			race(one::drain, () -> {
				try (WorkPermit permit = one.work.admit("a call", Urgency.LOSS)) {
					require(permit == null || one.releases() == 0, "work runs after the release");
				}
			});
			require(one.releases() == 1, "the Lease is not released once");
		});
	}

	@Test
	void noCallRunsOnAnUnloadedState() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicInteger unloads = new AtomicInteger();
			one.work.holdForState(unloads::incrementAndGet);
			one.work.open();
			race(one::drain, () -> {
				try (WorkPermit permit = one.work.admit("a call", Urgency.LOSS)) {
					require(permit == null || unloads.get() == 0, "work runs on an unloaded state");
				}
			});
			require(unloads.get() == 1, "the state is not unloaded once");
		});
	}

	@Test
	void aGivenTaskIsRejectedOrTheDrainWaitsForIt() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicBoolean ran = new AtomicBoolean();
			race(one::drain, () -> require(give(one, Runnable::run, () -> {
				require(one.releases() == 0, "work runs after the release");
				ran.set(true);
			}) == ran.get(), "a drain loses a task"));
			require(one.releases() == 1, "the Lease is not released once");
		});
	}

	@Test
	void noGivenTaskRunsOnAnUnloadedState() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicInteger unloads = new AtomicInteger();
			one.work.holdForState(unloads::incrementAndGet);
			one.work.open();
			race(one::drain, () -> give(one, Runnable::run,
					() -> require(unloads.get() == 0, "work runs on an unloaded state")));
			require(unloads.get() == 1, "the state is not unloaded once");
		});
	}

	@Test
	void aLossLeavesNoQueuedTaskCounted() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicReference<Runnable> queue = new AtomicReference<>();
			race(one::lose, () -> give(one, queue::set, () -> require(false, "work starts on an ended term")));
			require(one.releases() == 1, "a queued task outlasts the loss");
			if (queue.get() != null) {
				queue.get().run();
			}
		});
	}

	@Test
	void aTaskThatStartsAsTheTermIsLostIsCounted() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicReference<Runnable> queue = new AtomicReference<>();
			give(one, queue::set, () -> require(one.releases() == 0, "work runs after the release"));
			race(queue.get(), one::lose);
			require(one.releases() == 1, "the Lease is not released once");
			require(!Thread.interrupted(), "an interrupt outlives its work");
		});
	}

	private static boolean give(OneTerm one, Executor pool, Runnable task) {
		try {
			one.term.executor(pool).execute(task);
			return true;
		}
		catch (RejectedExecutionException ex) {
			return false;
		}
	}

	@Test
	void aLossReachesWorkThatIsJustBeingAdmitted() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicBoolean admitted = new AtomicBoolean();
			AtomicBoolean cancelled = new AtomicBoolean();
			race(one::lose,
					() -> admitted.set(one.work.admit("a future", Urgency.LOSS, () -> cancelled.set(true)) != null));
			require(cancelled.get() == admitted.get(), "work misses the loss");
		});
	}

	@Test
	void aDrainTakesNoLossBack() {
		explore(() -> {
			OneTerm one = new OneTerm();
			AtomicReference<Urgency> heard = new AtomicReference<>();
			race(() -> one.work.interrupt(Urgency.DRAIN), () -> one.work.interrupt(Urgency.OVERDUE));
			one.work.follow("a future", Urgency.LOSS, heard::set);
			require(heard.get() == Urgency.OVERDUE, "later work misses the loss");
		});
	}

	@Test
	void anInterruptNeverReachesWhatAThreadDoesNext() {
		explore(() -> {
			OneTerm one = new OneTerm();
			WorkPermit permit = one.work.admit("a call", Urgency.LOSS);
			race(permit::close, one::lose);
			require(!Thread.interrupted(), "an interrupt outlives its work");
		});
	}

	@Test
	void theEndOfInnerWorkKeepsTheInterruptOfOuterWork() {
		explore(() -> {
			OneTerm outer = new OneTerm();
			OneTerm inner = new OneTerm();
			try (WorkPermit ignored = outer.work.admit("a task", Urgency.LOSS)) {
				WorkPermit call = inner.work.admit("a call for another shard", Urgency.LOSS);
				inner.lose();
				race(call::close, outer::lose);
				require(Thread.interrupted(), "the outer work's interrupt is lost");
			}
		});
	}

	@Test
	void workThatEndsAsItIsExcusedCountsOnce() {
		explore(() -> {
			OneTerm one = new OneTerm();
			WorkPermit closing = one.work.admit("a call that closes the context", Urgency.LOSS);
			one.work.adopt("a future", () -> {
			});
			one.drain();
			race(closing::close, () -> one.work.excuse((thread) -> true));
			require(one.releases() == 0, "work runs after the release");
		});
	}

}
