package io.leaderelection.test;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.election.scope.TermWork;

/**
 * What a test's clocks wait for. Work that must end is waited for until it does, or the
 * test fails. Work that need not end, such as a task, only gets a head start.
 */
final class DueWork {

	private static final Duration HEAD_START = Duration.ofSeconds(3);

	private static final int MOST_NAMES = 10;

	private final List<TestReplica> replicas;

	private final Queue<BooleanSupplier> headStarts = new ConcurrentLinkedQueue<>();

	private final Set<Object> leftRunning = Collections.newSetFromMap(new WeakHashMap<>());

	private final AtomicLong handOffs = new AtomicLong();

	private Duration patience = Duration.ofMinutes(1);

	private boolean mayBeUnfinished;

	DueWork(List<TestReplica> replicas) {
		this.replicas = replicas;
	}

	void setPatience(Duration patience) {
		this.patience = patience;
	}

	void allowUnfinished() {
		this.mayBeUnfinished = true;
	}

	/** Keeps the clocks still until something is done, for a few real seconds at most. */
	void giveHeadStart(BooleanSupplier done) {
		this.headStarts.add(done);
		noteHandOff();
	}

	/** To be called once new work can be seen, and before the work that made it ends. */
	void noteHandOff() {
		this.handOffs.incrementAndGet();
	}

	void forgetWhatIsDone() {
		this.headStarts.removeIf(BooleanSupplier::getAsBoolean);
	}

	/**
	 * Says whether the clocks may move.
	 * @param work gives what must end on a replica
	 * @param waited for how long they have stood still, in real time
	 * @throws AssertionError if that is too long
	 */
	boolean isDone(Function<ReplicaProcess, Stream<?>> work, Duration waited) {
		if (waited.compareTo(HEAD_START) > 0) {
			this.headStarts.clear();
			if (this.mayBeUnfinished) {
				unfinished(work).forEach((piece) -> this.leftRunning.add(piece.work()));
				return true;
			}
		}
		// Work may pass from where this has yet to look to where it has looked.
		long before = this.handOffs.get();
		if (this.headStarts.isEmpty() && unfinished(work).findAny().isEmpty()) {
			return this.handOffs.get() == before;
		}
		if (!this.mayBeUnfinished && waited.compareTo(this.patience) > 0 && unfinished(work).findAny().isPresent()) {
			throw new AssertionError("Still running after " + this.patience + " of real time: "
					+ unfinished((replica) -> Stream.concat(replica.calls(), work.apply(replica))).map(Piece::toString)
						.distinct()
						.limit(MOST_NAMES)
						.collect(Collectors.joining(", "))
					+ ". If it needs longer, call withPatience. If the test holds it on purpose, call allowUnfinishedWork");
		}
		return false;
	}

	private Stream<Piece> unfinished(Function<ReplicaProcess, Stream<?>> work) {
		return this.replicas.stream()
			.flatMap((replica) -> work.apply(replica.process()).map((piece) -> new Piece(piece, replica)))
			.filter((piece) -> !this.leftRunning.contains(piece.work()));
	}

	private record Piece(Object work, TestReplica replica) {

		@Override
		public String toString() {
			return ((this.work instanceof TermWork term) ? term.describe() : this.work) + " on " + this.replica;
		}

	}

}
