package io.leaderelection.guard.origin;

import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * What set a thread's code going. A stack shows that only on the first thread, so code
 * that moves to another takes its origin along.
 */
public enum Origin {

	/** A request, a message or leader work. No other replica makes up for a skip. */
	THIS_REPLICA,

	/** A timer, or a loop of the application's. */
	EVERY_REPLICA;

	private static final ThreadLocal<@Nullable Origin> CARRIED = new ThreadLocal<>();

	public static Origin ofThisThread() {
		TermWork work = TermWork.ofThisThread();
		return (work != null && work.isValid()) ? THIS_REPLICA : outsideLeaderWork();
	}

	/** For a subscription, whose subscriber goes on after the leader work has ended. */
	static Origin outsideLeaderWork() {
		Origin carried = CARRIED.get();
		if (carried == THIS_REPLICA) {
			return THIS_REPLICA;
		}
		CallStack stack = CallStack.ofThisThread();
		return (stack.delivers() || (carried == null && stack.seemsHandedOver())) ? THIS_REPLICA : EVERY_REPLICA;
	}

	/** Quick, since it does not look at the stack. */
	static @Nullable Origin carried() {
		return CARRIED.get();
	}

	static ThreadLocal<@Nullable Origin> carrier() {
		return CARRIED;
	}

	/** Makes this the thread's origin, until the result is closed. */
	public Visit enter() {
		Visit visit = new Visit(CARRIED.get());
		CARRIED.set(this);
		return visit;
	}

	void run(Runnable code) {
		try (Visit ignored = enter()) {
			code.run();
		}
	}

	public record Visit(@Nullable Origin earlier) implements AutoCloseable {

		@Override
		public void close() {
			CARRIED.set(this.earlier);
		}

	}

}
