package io.leaderelection.election.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.ElectionSettings.Option;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One elector at 15s / 10s / 2s, with the test playing the clock and the API server.
 */
final class Scenario {

	static final long SECOND = Timings.SECOND;

	final List<String> events = new ArrayList<>();

	final List<Request> requests = new ArrayList<>();

	private final Elector elector;

	private ElectionStatus status;

	final List<Effect.Renewed> renewals = new ArrayList<>();

	LeaseTerm term;

	long now;

	long watchId;

	private int steps;

	private long version = 100;

	private OptionalLong wakeAt;

	Scenario(Option... options) {
		this(AfterLoss.RETIRE, options);
	}

	Scenario(AfterLoss afterLoss, Option... options) {
		this(new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, 10 * SECOND), afterLoss, options);
	}

	Scenario(Timings timings, AfterLoss afterLoss, Option... options) {
		this.elector = new Elector(
				new ElectionSettings("me", "ns/app", "server", timings, afterLoss, Set.of(options), null),
				() -> this.now, 0);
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

	void step(Input... inputs) {
		assertThat(++this.steps).as("steps, which a spin would never end").isLessThan(5000);
		Step step = this.elector.step(List.of(inputs), this.now);
		this.wakeAt = step.wakeAt();
		this.status = step.status();
		step.effects().forEach(this::perform);
	}

	void stepDown() {
		step(new Input.StepDown(this.term, 0, "asked"));
	}

	Request last() {
		return this.requests.get(this.requests.size() - 1);
	}

	/** Lets time pass until the elector sends its next request. */
	Request next() {
		int sent = this.requests.size();
		while (this.requests.size() == sent) {
			this.now = Math.max(this.now, this.wakeAt.orElseThrow());
			step();
		}
		return last();
	}

	void passTo(long time) {
		while (OptionalTimes.hasCome(this.wakeAt, time)) {
			this.now = Math.max(this.now, this.wakeAt.getAsLong());
			step();
		}
		this.now = time;
	}

	void reply(Reply reply) {
		step(new Input.Replied(last(), reply));
	}

	void accept() {
		reply(written());
	}

	void watched(Reply report) {
		step(new Input.Watched(this.watchId, report));
	}

	/** The record that the last request makes, if it lands. */
	Observation written() {
		return (last().kind() == Request.Kind.RELEASE) ? heldBy("", 1) : record("me", 15, last().signature());
	}

	Observation heldBy(String holder, int seconds) {
		return record(holder, seconds, null);
	}

	private Observation record(String holder, int seconds, Signature signature) {
		return observation(LeaseRecords.of(holder, seconds, signature, this.version + 1, this.version, this.version));
	}

	/** The same record at a newer version, as after a change of labels. */
	Observation annotated(LeaseRecord lease) {
		return observation(LeaseRecords.of(lease.holder(), lease.durationSeconds(), lease.signature(), this.version + 1,
				lease.fingerprint(), this.version));
	}

	Observation observation(LeaseRecord lease) {
		return new Observation(++this.version, lease);
	}

	ElectionStatus status() {
		return this.status;
	}

	private void perform(Effect effect) {
		if (effect instanceof Effect.Send send) {
			this.requests.add(send.request());
		}
		else if (effect instanceof Effect.Watch watch) {
			this.watchId = watch.watchId();
		}
		else if (effect instanceof Effect.Grant grant) {
			this.term = grant.term();
			this.events.add("granted");
		}
		else if (effect instanceof Effect.Revoke revoke) {
			this.events.add(revoke.reason() + " at " + this.now / SECOND);
		}
		else if (effect instanceof Effect.Interrupt interrupt) {
			this.events.add("interrupted for " + interrupt.urgency());
		}
		else if (effect instanceof Effect.Halt) {
			this.events.add("halted at " + this.now / (double) SECOND);
		}
		else if (effect instanceof Effect.Renewed renewed) {
			this.renewals.add(renewed);
		}
	}

}
