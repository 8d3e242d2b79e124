package io.leaderelection.election.concurrent;

import java.util.Iterator;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import io.leaderelection.election.rules.OptionalTimes;

/**
 * Steps state machines in turn, until the last has ended. Its thread does no I/O, writes
 * no log, interrupts nobody and runs none of the application's code. That is why renewal
 * and revocation are never late.
 */
public final class Loop {

	private final Queue<Machine> machines = new ConcurrentLinkedQueue<>();

	public void add(Machine machine) {
		this.machines.add(machine);
	}

	/**
	 * Steps every machine once.
	 * @return when the next turn is due at the latest, or empty if no machine is left
	 */
	public OptionalLong turn() {
		OptionalLong next = OptionalLong.empty();
		for (Iterator<Machine> each = this.machines.iterator(); each.hasNext();) {
			OptionalLong wakeAt = step(each.next());
			if (wakeAt.isEmpty()) {
				each.remove();
			}
			next = OptionalTimes.earlier(next, wakeAt);
		}
		return next;
	}

	private static OptionalLong step(Machine machine) {
		try {
			return machine.step();
		}
		catch (Throwable ex) {
			return machine.crashed(ex);
		}
	}

	public interface Machine {

		/** Does what is due, and says when to step again, or that it has ended. */
		OptionalLong step();

		/** Takes the place of a step that threw. */
		OptionalLong crashed(Throwable cause);

	}

}
