package io.leaderelection.simulation;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.LongSupplier;

import io.leaderelection.election.rules.ContainerExit;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.Timings;

/**
 * A machine with one pod: its clocks, its link to the API server, and what its kubelet
 * reports.
 */
final class Node {

	final String name;

	final Timings timings;

	final double clockRate;

	final boolean runsClientGo;

	Replica replica;

	long requestsDroppedUntil;

	long repliesDroppedUntil;

	long flakyUntil;

	long slowUntil;

	/** What each message takes on top, as in a JVM that is not yet warm. */
	long lag;

	/** What the answer to a request takes on top, although a watch shows its effect. */
	long answersLateBy;

	boolean nextConnectionIsDead;

	long deadConnectionAt;

	long kubeletSilentUntil;

	long wallOffset;

	long wallStuckUntil;

	/** Until when every ShardTask throws here. */
	long brokenUntil;

	long noThreadsUntil;

	/** Until when every request gets an error. */
	long refusedUntil;

	/** Until when lists and watches fail. */
	long deafUntil;

	/** Until when each process dies after {@link #life}. */
	long crashesUntil;

	long life;

	private long unreadyUntil;

	/** How long the kubelet waits before it restarts the container. */
	LongSupplier restartDelay;

	/** The pod's status as the API server has it. */
	String reportedContainer;

	List<ContainerExit> reportedExits = List.of();

	private final World world;

	private String container;

	private Instant containerStartedAt;

	private List<ContainerExit> exits = List.of();

	private int containers;

	private Instant latestExit = Instant.MIN;

	Node(World world, String name, Timings timings, double clockRate, boolean runsClientGo) {
		this.world = world;
		this.name = name;
		this.timings = timings;
		this.clockRate = clockRate;
		this.runsClientGo = runsClientGo;
		this.restartDelay = world::faultLength;
	}

	/** How long after its last write a holder halts, on its own clock. */
	long haltsAfter() {
		return haltsAfter(this.timings);
	}

	static long haltsAfter(Timings timings) {
		return (3 * timings.leaseDuration() + timings.renewDeadline()) / 4;
	}

	boolean isReady() {
		return this.world.now() >= this.unreadyUntil;
	}

	void beUnreadyUntil(long time) {
		this.unreadyUntil = time;
		tellReadiness();
		this.world.after(time - this.world.now(), this::tellReadiness);
	}

	void tellReadiness() {
		if (this.replica instanceof StarterReplica starter) {
			starter.tell(new Input.Readiness(isReady()));
		}
	}

	void cutOffUntil(long time) {
		this.requestsDroppedUntil = time;
		this.repliesDroppedUntil = time;
	}

	Instant wallClock() {
		return Instant.ofEpochSecond(1_000_000, this.wallOffset + Math.max(this.world.now(), this.wallStuckUntil));
	}

	/** Whether the wall clock has been set back to before an earlier container's exit. */
	boolean isWallClockBehindAnExit() {
		return !wallClock().truncatedTo(ChronoUnit.MILLIS).isAfter(this.latestExit);
	}

	/** Returns the identity of the process. */
	String startContainer() {
		this.container = this.name + "#" + ++this.containers;
		this.containerStartedAt = wallClock();
		return this.container;
	}

	void containerExited() {
		ContainerExit exit = exit(this.container, "Error", 137);
		this.latestExit = exit.finishedAt().isAfter(this.latestExit) ? exit.finishedAt() : this.latestExit;
		this.exits = List.of(exit);
		this.container = null;
	}

	/** Adds a terminated state that is no death of the running container. */
	void misleadingExit() {
		if (this.container != null) {
			this.exits = List.of(this.world.pick(List.of(exit("sidecar", "Error", 1),
					exit(this.container, "ContainerStatusUnknown", 137), exit(this.container, "Error", 255))));
		}
	}

	private ContainerExit exit(String id, String reason, int code) {
		return new ContainerExit(this.name, id, reason, code, this.containerStartedAt.truncatedTo(ChronoUnit.SECONDS),
				wallClock().truncatedTo(ChronoUnit.SECONDS));
	}

	void report() {
		this.reportedContainer = this.container;
		this.reportedExits = this.exits;
		this.world.note(this.name, "kubelet reports", this.exits);
	}

	void sendRequest(Runnable arrival) {
		transmit(this.requestsDroppedUntil, arrival);
	}

	void sendReply(Runnable arrival) {
		transmit(this.repliesDroppedUntil, arrival);
	}

	private void transmit(long droppedUntil, Runnable arrival) {
		if (this.world.now() >= droppedUntil && !flakes()) {
			this.world.after(latency(), arrival);
		}
	}

	/** What a request takes on top of the link's latency: up to 4.5 s at the defaults. */
	long slowness() {
		if (this.world.now() >= this.slowUntil) {
			return 0;
		}
		long longest = (long) (0.45 * this.timings.longestRequest() / this.clockRate) - 40 * World.MILLI;
		return this.world.chance(0.7) ? longest : this.world.between(0, longest);
	}

	long latency() {
		return this.lag + this.world.between(World.MILLI, 20 * World.MILLI) + (flakes() ? this.world.faultLength() : 0);
	}

	boolean flakes() {
		return this.world.now() < this.flakyUntil && this.world.chance(0.15);
	}

	@Override
	public String toString() {
		return this.name;
	}

}
