package io.leaderelection.election.rules;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * What the rules rely on, for every {@link LeaseStore}. Each test starts with no Lease.
 */
public abstract class LeaseStoreContract {

	private static final ContainerRef CONTAINER = new ContainerRef("ns", "pod", "uid", "c://1",
			Instant.ofEpochSecond(5));

	private LeaseStore store;

	private long serial;

	protected abstract LeaseStore newStore();

	@BeforeEach
	void open() {
		this.store = newStore();
		this.store.open();
	}

	private Reply execute(Kind kind, String identity, LeaseRecord base) {
		Signature signature = new Signature(identity, ++this.serial, CONTAINER, "http://[fd00::7]:80", "s", false);
		return this.store.execute(new Request(kind, base, signature, 0, 30 * Timings.SECOND));
	}

	private Observation write(Kind kind, String identity, Observation base) {
		Reply reply = execute(kind, identity, base.lease());
		assertThat(reply).isInstanceOf(Observation.class);
		return (Observation) reply;
	}

	private Observation read() {
		return (Observation) execute(Kind.READ, "reader", null);
	}

	@Test
	void aReadGivesTheLastWriteWithItsSignature() {
		Observation missing = read();
		assertThat(missing.lease()).isNull();
		Observation written = write(Kind.ACQUIRE, "a", missing);
		assertThat(written.lease().holder()).isEqualTo("a");
		assertThat(written.lease().holderSignature())
			.isEqualTo(new Signature("a", this.serial, CONTAINER, "http://[fd00::7]:80", "s", false));
		assertThat(written.lease().durationSeconds()).isGreaterThan(LeaseRecord.RELEASED_DURATION_SECONDS);
		assertThat(read().lease()).isEqualTo(written.lease());
		assertThat(read().version()).isGreaterThanOrEqualTo(written.version());
	}

	@Test
	void everyWriteHasAHigherVersionAndANewFingerprint() {
		Observation last = write(Kind.ACQUIRE, "a", read());
		for (Kind kind : List.of(Kind.RENEW, Kind.RENEW, Kind.RELEASE, Kind.ACQUIRE)) {
			Observation next = write(kind, "a", last);
			assertThat(next.version()).isGreaterThan(last.version()).isEqualTo(next.lease().version());
			assertThat(next.lease().fingerprint()).isNotEqualTo(last.lease().fingerprint());
			last = next;
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "ACQUIRE", "RENEW", "RELEASE" })
	void aWriteOnAnOldOrMissingBaseConflictsAndChangesNothing(Kind kind) {
		Observation old = write(Kind.ACQUIRE, "a", read());
		Observation current = write(Kind.RENEW, "a", old);
		for (LeaseRecord base : Arrays.asList(old.lease(), null)) {
			assertThat(execute(kind, "b", base)).isInstanceOfSatisfying(Failure.class,
					(failure) -> assertThat(failure.kind()).isEqualTo(Failure.Kind.CONFLICT));
		}
		assertThat(read().lease()).isEqualTo(current.lease());
	}

	@Test
	void aReleaseIsMarkedAsOneAndLeavesNoSignature() {
		LeaseRecord released = write(Kind.RELEASE, "a", write(Kind.ACQUIRE, "a", read())).lease();
		assertThat(released.isReleased()).isTrue();
		assertThat(released.signature()).isNull();
	}

	@Test
	void aRehearsalChangesNothing() {
		write(Kind.REHEARSE, "b", read());
		assertThat(read().lease()).isNull();
		Observation held = write(Kind.ACQUIRE, "a", read());
		write(Kind.REHEARSE, "b", held);
		assertThat(read().lease()).isEqualTo(held.lease());
	}

	@Test
	void aWatchReportsWhatCameAfterItsVersionInOrderUntilItIsClosed() {
		Observation first = write(Kind.ACQUIRE, "a", read());
		Observation missed = write(Kind.RENEW, "a", first);
		List<Reply> heard = new CopyOnWriteArrayList<>();
		List<Reply> control = new CopyOnWriteArrayList<>();
		LeaseStore.Watch watch = this.store.watch(first.version(), heard::add);
		LeaseStore.Watch open = this.store.watch(missed.version(), control::add);
		Observation released = write(Kind.RELEASE, "a", missed);
		await().until(() -> heard.contains(released));
		watch.close();
		Observation taken = write(Kind.ACQUIRE, "b", released);
		await().until(() -> control.contains(taken));
		open.close();
		assertThat(heard).containsExactly(missed, released);
		assertThat(control).containsExactly(released, taken);
	}

}
