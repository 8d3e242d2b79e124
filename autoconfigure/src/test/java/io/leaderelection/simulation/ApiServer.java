package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Signature;

/**
 * One Lease with compare-and-set writes and a stream of changes.
 */
final class ApiServer {

	private final World world;

	private final Referee referee;

	private final List<Observation> changes = new ArrayList<>();

	private final List<Consumer<Observation>> watchers = new CopyOnWriteArrayList<>();

	private Stored stored;

	private long version = 1;

	private long uids;

	private long tenancy;

	/** The record that a restore has put back, until a replica writes. */
	private Stored restored;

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

	/** Writes as an elector that leaves the notes as they are. */
	Reply write(Replica writer, Knowledge known, Stored base, Spec spec, Signature signature) {
		return write(writer, known, base, spec, signature, Map.of());
	}

	/**
	 * Writes if the Lease is still {@code base}.
	 * @param known what the writer had seen when it sent this
	 */
	Reply write(Replica writer, Knowledge known, Stored base, Spec spec, Signature signature,
			Map<String, String> notes) {
		if (!Objects.equals(base, this.stored)) {
			return new Failure(Failure.Kind.CONFLICT, "409");
		}
		// A cleared holder still shows that there was one. Only other electors ignore
		// that, and a leader that an earlier forgery has left with a rival.
		boolean wiped = base == null
				|| (base.spec().holder().isEmpty() && base.spec().duration() != 1 && (base.spec().duration() == 0
						|| writer instanceof ClientGoReplica || this.referee.isExcused(writer)));
		boolean blind = ((wiped || this.restored != null) && known.tenancy() < this.tenancy)
				|| (this.restored != null && known.version() <= this.restored.version());
		// Even if the restored record names this writer, another may have held it since.
		this.tenancy += (this.restored != null) ? 1 : 0;
		this.restored = null;
		Observation written = store(writer, spec, signature, notes.isEmpty() ? notes() : notes);
		this.referee.wrote(Write.of(writer, this.version, signature));
		if (blind) {
			this.referee.excuseEarlierWriters(this.version,
					"a wiped or restored Lease was taken by a replica that never saw its last holder");
		}
		return written;
	}

	boolean isJustRestored() {
		return this.restored != null;
	}

	/** Any record that was once stored, or {@code null}. */
	Stored someEarlierRecord() {
		return this.changes.isEmpty() ? null : Stored.of(this.world.pick(this.changes).lease());
	}

	/**
	 * Puts an old record back.
	 * @param asCopy as a new object, like a backup tool; otherwise as it was, like etcd
	 */
	void restore(Stored old, boolean asCopy) {
		this.version++;
		this.restored = old;
		this.stored = asCopy ? new Stored(++this.uids, this.version, old.spec(), old.signature(), old.notes(),
				old.tenancy(), old.transitions(), old.orders()) : old;
		this.world.note("someone", "restored", this.stored);
		announce();
	}

	Map<String, String> notes() {
		return (this.stored != null) ? this.stored.notes() : Map.of();
	}

	Observation store(Object author, Spec spec, Signature signature) {
		return store(author, spec, signature, notes());
	}

	private Observation store(Object author, Spec spec, Signature signature, Map<String, String> notes) {
		boolean sameHolder = this.stored != null && this.stored.spec().holder().equals(spec.holder())
				&& this.stored.spec().duration() == spec.duration();
		if (!sameHolder && !spec.holder().isEmpty()) {
			this.tenancy++;
		}
		this.stored = new Stored((this.stored != null) ? this.stored.uid() : ++this.uids, ++this.version, spec,
				signature, notes, this.tenancy, transitionsAfter(spec),
				(this.stored != null) ? this.stored.orders() : Map.of());
		this.world.note(author, "wrote", this.stored);
		return announce();
	}

	private long transitionsAfter(Spec spec) {
		boolean wiped = spec.duration() == 0;
		if (this.stored == null || wiped) {
			return 0;
		}
		boolean newHolder = !spec.holder().isEmpty() && !spec.holder().equals(this.stored.spec().holder());
		return this.stored.transitions() + (newHolder ? 1 : 0);
	}

	/** Changes an order if the Lease is still {@code base}, which is no renewal. */
	Reply order(Replica writer, Stored base, String key, String value) {
		if (!base.equals(this.stored)) {
			return new Failure(Failure.Kind.CONFLICT, "409");
		}
		this.stored = new Stored(base.uid(), ++this.version, base.spec(), base.signature(), base.notes(),
				base.tenancy(), base.transitions(), Map.of(key, value));
		this.world.note(writer, "ordered", value);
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
		this.watchers.forEach((watcher) -> watcher.accept(change));
		return change;
	}

	LeaseStore.Watch watch(long afterVersion, Consumer<Observation> watcher) {
		// Version 2 is the first change.
		for (Observation change : this.changes.subList((int) afterVersion - 1, this.changes.size())) {
			watcher.accept(change);
		}
		this.watchers.add(watcher);
		return () -> this.watchers.remove(watcher);
	}

	/** The last tenancy and the last record that a replica has seen. */
	record Knowledge(long tenancy, long version) {

		static final Knowledge NONE = new Knowledge(0, 0);

		Knowledge with(Stored seen) {
			return new Knowledge(seen.spec().holder().isEmpty() ? this.tenancy : Math.max(this.tenancy, seen.tenancy()),
					Math.max(this.version, seen.version()));
		}

	}

	/**
	 * What a holder writes.
	 *
	 * @param reserved what replicas without shards read instead, if that differs
	 */
	record Spec(String holder, int duration, long renewTime, LeaseRecord reserved) {

		Spec(String holder, int duration, long renewTime) {
			this(holder, duration, renewTime, null);
		}

	}

	/**
	 * A version of the Lease.
	 *
	 * @param tenancy counts how often the Lease has got a new holder or a new duration
	 * @param transitions the Lease's own count of holders, which alone tells two releases
	 * apart on a stuck clock
	 */
	record Stored(long uid, long version, Spec spec, Signature signature, Map<String, String> notes, long tenancy,
			long transitions, Map<String, String> orders) {

		Stored(long uid, long version, Spec spec, Signature signature, Map<String, String> notes, long tenancy) {
			this(uid, version, spec, signature, notes, tenancy, 0, Map.of());
		}

		static Stored of(LeaseRecord lease) {
			return (lease != null) ? (Stored) lease.source() : null;
		}

		LeaseRecord asRecord() {
			return new LeaseRecord(this.spec.holder(), this.spec.duration(), this.signature, this.notes, this.orders,
					Map.of(), this.version, new Fingerprint(this.uid, this.spec, this.transitions, this.signature),
					this);
		}

		@Override
		public String toString() {
			return "v%d holder='%s' %ds%s %s".formatted(this.version, this.spec.holder(), this.spec.duration(),
					(this.signature != null && this.signature.container() != null)
							? " in " + this.signature.container().containerId() : "",
					this.notes.isEmpty() ? "" : this.notes);
		}

	}

	private record Fingerprint(long uid, Spec spec, long transitions, Signature signature) {
	}

}
