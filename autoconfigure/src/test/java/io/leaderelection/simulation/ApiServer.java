package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

import io.leaderelection.election.Failure;
import io.leaderelection.election.LeaseRecord;
import io.leaderelection.election.Observation;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Signature;

/**
 * One Lease with compare-and-set writes and a stream of changes.
 */
final class ApiServer {

	private final World world;

	private final Referee referee;

	private final List<Observation> changes = new ArrayList<>();

	private final List<Predicate<Observation>> watchers = new ArrayList<>();

	private Stored stored;

	private long version = 1;

	private long uids;

	private long tenancy;

	ApiServer(World world, Referee referee) {
		this.world = world;
		this.referee = referee;
	}

	Stored stored() {
		return this.stored;
	}

	Observation read() {
		return new Observation(this.version, (this.stored != null) ? this.stored.asRecord() : null);
	}

	/**
	 * Writes if the Lease is still {@code base}.
	 * @param tenancySeen the last tenancy the writer knew of when it sent this
	 */
	Reply write(Replica writer, long tenancySeen, Stored base, Spec spec, Signature signature) {
		if (!Objects.equals(base, this.stored)) {
			return new Failure(Failure.Kind.CONFLICT, "409");
		}
		boolean wiped = base == null || (base.spec().holder().isEmpty() && base.spec().duration() != 1);
		boolean blind = wiped && tenancySeen < this.tenancy;
		Observation written = store(writer, spec, signature);
		this.referee.wrote(writer, this.version);
		if (blind) {
			this.referee.excuseEarlierWriters(this.version,
					"a wiped Lease was taken by a replica that never saw its holder");
		}
		return written;
	}

	Observation store(Object author, Spec spec, Signature signature) {
		boolean sameHolder = this.stored != null && this.stored.spec().holder().equals(spec.holder())
				&& this.stored.spec().duration() == spec.duration();
		if (!sameHolder && !spec.holder().isEmpty()) {
			this.tenancy++;
		}
		this.stored = new Stored((this.stored != null) ? this.stored.uid() : ++this.uids, ++this.version, spec,
				signature, this.tenancy);
		this.world.note(author, "wrote", this.stored);
		return announce();
	}

	void delete() {
		if (this.stored != null) {
			this.stored = null;
			this.world.note("someone", "deleted the Lease at version", ++this.version);
			announce();
		}
	}

	private Observation announce() {
		Observation change = read();
		this.changes.add(change);
		this.watchers.removeIf((watcher) -> !watcher.test(change));
		return change;
	}

	/** Feeds the watcher for as long as it returns true. */
	void watch(long afterVersion, Predicate<Observation> watcher) {
		// Version 2 is the first change.
		for (Observation change : this.changes.subList((int) afterVersion - 1, this.changes.size())) {
			watcher.test(change);
		}
		this.watchers.add(watcher);
	}

	record Spec(String holder, int duration, long renewTime) {
	}

	/**
	 * A version of the Lease.
	 *
	 * @param tenancy counts how often the Lease has got a new holder or a new duration
	 */
	record Stored(long uid, long version, Spec spec, Signature signature, long tenancy) {

		static Stored of(LeaseRecord lease) {
			return (lease != null) ? (Stored) lease.source() : null;
		}

		LeaseRecord asRecord() {
			return new LeaseRecord(this.spec.holder(), this.spec.duration(), this.signature,
					new Fingerprint(this.uid, this.spec, this.signature), this);
		}

		@Override
		public String toString() {
			return "v%d holder='%s' %ds%s".formatted(this.version, this.spec.holder(), this.spec.duration(),
					(this.signature != null && this.signature.container() != null)
							? " in " + this.signature.container().containerId() : "");
		}

	}

	private record Fingerprint(long uid, Spec spec, Signature signature) {
	}

}
