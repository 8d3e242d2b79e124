package io.leaderelection.simulation;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongConsumer;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.ContainerExit;
import io.leaderelection.election.ContainerRef;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.Elector;
import io.leaderelection.election.ElectorActions;
import io.leaderelection.election.Failure;
import io.leaderelection.election.LeaseTerm;
import io.leaderelection.election.Observation;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;
import io.leaderelection.election.Timings;

/**
 * Drives the production {@link Elector}, as the runtime does, with imaginary leader work.
 */
final class StarterReplica extends Replica implements ElectorActions {

	private final Elector elector;

	private final Referee referee;

	private final Deque<LongConsumer> inputs = new ArrayDeque<>();

	private final Instant aliveAt;

	private final boolean misdated;

	private boolean busy;

	private long wakeAt = Timings.NEVER;

	private Request awaited;

	private SimulatedWatch watch;

	private long versionSeen;

	private long tenancySeen;

	private LeaseTerm term;

	private boolean revoked = true;

	private boolean working;

	private boolean restartDue;

	private String watchedPod;

	StarterReplica(Simulation simulation, Node node, String identity) {
		super(simulation, node, identity);
		this.referee = simulation.referee;
		this.elector = new Elector(identity, node.timings, this.world.chance(0.6), this::clock, this);
		this.aliveAt = node.wallClock();
		this.misdated = node.isWallClockBehindAnExit();
	}

	@Override
	void start() {
		input((now) -> {
		});
	}

	private void input(LongConsumer input) {
		this.inputs.add(input);
		if (!this.busy) {
			this.busy = true;
			drainInputs();
		}
	}

	private void drainInputs() {
		while (this.alive && !this.inputs.isEmpty()) {
			if (this.world.now() < this.pausedUntil) {
				this.world.after(this.pausedUntil - this.world.now(), this::drainInputs);
				return;
			}
			long now = clock();
			LongConsumer input = this.inputs.poll();
			if (this.node.flakes() && this.world.chance(0.5)) {
				this.world.note(this, "stalls just after reading its clock", "");
				this.world.after(this.world.faultLength(), () -> resumeStep(input, now));
				return;
			}
			step(input, now);
		}
		this.busy = false;
	}

	private void resumeStep(LongConsumer input, long staleNow) {
		if (this.alive) {
			// Another thread of the process may ask for the term meanwhile.
			this.referee.check();
			step(input, staleNow);
			drainInputs();
		}
	}

	private void step(LongConsumer input, long now) {
		input.accept(now);
		if (this.awaited != null && now >= this.awaited.deadline()) {
			this.awaited = null;
		}
		long next = this.elector.advance(now);
		if (next < this.wakeAt) {
			this.wakeAt = next;
			this.world.after(delayUntil(next), () -> wake(next));
		}
		this.referee.check();
		if (!this.revoked && now == clock() && !this.term.isValid()) {
			throw new World.Violation(this + " is not revoked although its term has ended");
		}
		react(this.elector.status(now));
	}

	private void wake(long at) {
		if (at == this.wakeAt) {
			this.wakeAt = Timings.NEVER;
			start();
		}
	}

	private void react(ElectionStatus status) {
		if (status.phase() == ElectionStatus.Phase.STOPPED) {
			this.simulation.kill(this);
		}
		else if ((status.lost() || status.workOverdue()) && !this.restartDue) {
			this.restartDue = true;
			this.world.after(this.world.faultLength(), this::shutDown);
		}
		String pod = (status.leaderContainer() != null) ? status.leaderContainer().pod() : null;
		pod = this.identity.equals(status.leader()) ? this.node.name : pod;
		if (this.simulation.fastFailover && pod != null && !pod.equals(this.watchedPod)) {
			this.watchedPod = pod;
			podChanged(this.simulation.node(pod));
		}
	}

	void podChanged(Node pod) {
		if (!pod.name.equals(this.watchedPod)) {
			return;
		}
		String running = pod.reportedContainer;
		List<ContainerExit> exits = pod.reportedExits;
		this.node.sendReply(() -> input((now) -> {
			if (pod == this.node && running != null) {
				if (this.misdated && !running.equals(this.identity)) {
					this.referee.excuseForGood(this,
							"its wall clock went back across a restart that its status did not show");
				}
				this.elector.runsIn(new ContainerRef("ns", pod.name, pod.name, running, this.aliveAt));
			}
			this.elector.containersExited(exits);
		}));
	}

	@Override
	public void send(Request request) {
		this.awaited = request;
		this.referee.require(request.kind() != Request.Kind.RELEASE || !this.working,
				"a replica releases while its work runs");
		ApiServer server = this.simulation.server;
		ApiServer.Stored base = ApiServer.Stored.of(request.base());
		long seen = this.tenancySeen;
		ApiServer.Spec spec = (request.kind() == Request.Kind.RELEASE) ? release() : claim();
		call(() -> switch (request.kind()) {
			case READ, REHEARSE -> server.read();
			case ACQUIRE, RENEW -> server.write(this, seen, base, spec, request.signature());
			case RELEASE -> server.write(this, seen, base, spec, null);
		}, (reply) -> input((now) -> {
			if (request == this.awaited && request.kind() != Request.Kind.REHEARSE) {
				noteSeen(reply);
			}
			if (reply instanceof Failure failure) {
				this.world.note(this, request.kind() + " got", failure.message());
			}
			this.elector.replied(request, reply, now);
		}));
	}

	private void noteSeen(Reply reply) {
		if (reply instanceof Observation seen && seen.version() >= this.versionSeen) {
			this.versionSeen = seen.version();
			if (seen.lease() != null && !seen.lease().holder().isEmpty()) {
				this.tenancySeen = ApiServer.Stored.of(seen.lease()).tenancy();
			}
		}
	}

	@Override
	public void watch(long watchId, long afterVersion) {
		if (this.watch != null) {
			this.watch.close();
		}
		this.watch = new SimulatedWatch(this, afterVersion, (source, report) -> input((now) -> {
			if (source == this.watch) {
				noteSeen(report);
			}
			this.elector.watched(watchId, report, now);
		}));
	}

	SimulatedWatch watch() {
		return this.watch;
	}

	@Override
	public void grant(LeaseTerm term) {
		this.referee.require(this.revoked, "a replica is granted twice in a row");
		this.referee.require(!this.working, "a replica starts a term beside its last one's work");
		this.term = term;
		this.revoked = false;
		this.working = true;
		this.referee.granted(this, term);
	}

	@Override
	public void revoke(Reason reason, String cause) {
		this.referee.require(!this.revoked, "a replica is revoked twice in a row");
		this.world.note(this, "REVOKED:", cause);
		this.revoked = true;
		this.world.after(this.world.chance(0.5) ? this.world.faultLength() : 0, () -> {
			this.working = false;
			input(this.elector::workStopped);
		});
	}

	@Override
	public void abortWork() {
		this.referee.require(!this.term.isValid(), "a replica aborts work in a valid term");
	}

	@Override
	public void renewed(long latency, boolean success) {
	}

	@Override
	void stepDown() {
		input((now) -> this.elector.stepDown(0, "asked to", now));
	}

	@Override
	void shutDown() {
		input(this.elector::shutDown);
	}

}
