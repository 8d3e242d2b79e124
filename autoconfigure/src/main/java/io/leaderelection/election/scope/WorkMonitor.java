package io.leaderelection.election.scope;

/**
 * Turns leader work into traces and meters. A name becomes a tag, so it must come from
 * the application's code, as a bean's or a job's does, and never from its data. The
 * application's handlers run in these methods, so the election's loop must not call them.
 */
public interface WorkMonitor {

	/** Records nothing. */
	WorkMonitor NONE = new WorkMonitor() {
	};

	/** Begins a run, and makes it the parent of whatever this thread traces. */
	default Run start(Kind kind, String name) {
		return Run.NONE;
	}

	default void count(Incident incident, Kind kind, String name) {
	}

	enum Kind {

		CALL, TASK, SCHEDULED, QUEUE

	}

	enum Incident {

		SKIP, RESTART, CATCH_UP, FAILURE

	}

	/**
	 * One run of a piece of work. Close it once, on the thread that started it unless it
	 * has left that thread.
	 */
	interface Run extends AutoCloseable {

		Run NONE = new Run() {
		};

		/**
		 * Call this before {@link #close}, so not in the catch of a try-with-resources.
		 */
		default void failed(Throwable failure) {
		}

		/** Called by the thread that started it, when the work goes on elsewhere. */
		default void leaveThread() {
		}

		@Override
		default void close() {
		}

	}

}
