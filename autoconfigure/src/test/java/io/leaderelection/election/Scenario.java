package io.leaderelection.election;

import java.util.ArrayList;
import java.util.List;

import io.leaderelection.LeadershipRevokedEvent.Reason;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One elector at 15s / 10s / 2s, with the test playing the clock and the API server.
 */
final class Scenario implements ElectorActions {

	static final long SECOND = Timings.SECOND;

	final List<String> events = new ArrayList<>();

	final List<Request> requests = new ArrayList<>();

	final Elector elector;

	LeaseTerm term;

	long now;

	long watchId;

	private long version = 100;

	private long wakeAt;

	Scenario() {
		this(new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, 10 * SECOND));
	}

	Scenario(Timings timings) {
		this.elector = new Elector("me", timings, false, () -> this.now, this);
		step();
	}

	Scenario leading() {
		reply(observation(null));
		accept();
		return this;
	}

	Scenario following(int holderSeconds) {
		reply(heldBy("other", holderSeconds));
		reply(observation(null));
		return this;
	}

	void step() {
		this.wakeAt = this.elector.advance(this.now);
	}

	Request last() {
		return this.requests.get(this.requests.size() - 1);
	}

	/** Lets time pass until the elector sends its next request. */
	Request next() {
		int sent = this.requests.size();
		while (this.requests.size() == sent) {
			assertThat(this.wakeAt).isLessThan(Timings.NEVER);
			this.now = Math.max(this.now, this.wakeAt);
			step();
		}
		return last();
	}

	void passTo(long time) {
		while (this.wakeAt <= time) {
			this.now = Math.max(this.now, this.wakeAt);
			step();
		}
		this.now = time;
	}

	void reply(Reply reply) {
		this.elector.replied(last(), reply, this.now);
		step();
	}

	void accept() {
		reply(written());
	}

	void watched(Reply report) {
		this.elector.watched(this.watchId, report, this.now);
		step();
	}

	/** The record that the last request makes, if it lands. */
	Observation written() {
		return (last().kind() == Request.Kind.RELEASE) ? heldBy("", 1) : record("me", 15, last().signature());
	}

	Observation heldBy(String holder, int seconds) {
		return record(holder, seconds, null);
	}

	private Observation record(String holder, int seconds, Signature signature) {
		return observation(new LeaseRecord(holder, seconds, signature, this.version, this.version));
	}

	/** The same record at a newer version, as after a change of labels. */
	Observation annotated(LeaseRecord lease) {
		return observation(new LeaseRecord(lease.holder(), lease.durationSeconds(), lease.signature(),
				lease.fingerprint(), this.version));
	}

	Observation observation(LeaseRecord lease) {
		return new Observation(++this.version, lease);
	}

	ElectionStatus status() {
		return this.elector.status(this.now);
	}

	@Override
	public void send(Request request) {
		this.requests.add(request);
	}

	@Override
	public void watch(long watchId, long afterVersion) {
		this.watchId = watchId;
	}

	@Override
	public void grant(LeaseTerm term) {
		this.term = term;
		this.events.add("granted");
	}

	@Override
	public void revoke(Reason reason, String cause) {
		this.events.add(reason + " at " + this.now / SECOND);
	}

	@Override
	public void abortWork() {
		this.events.add("aborted");
	}

	@Override
	public void renewed(long latency, boolean success) {
	}

}
