package io.leaderelection.queue.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class AgendaTests {

	private static final long LEASE = 15 * Timings.SECOND;

	private boolean owner = true;

	private final Agenda agenda = new Agenda(3, (key) -> this.owner, "parting"::equals);

	private void add(String... keys) {
		Stream.of(keys).forEach((key) -> this.agenda.add(key, 0));
	}

	private List<String> drain() {
		List<String> ran = new ArrayList<>();
		for (String key = this.agenda.start(); key != null; key = this.agenda.start()) {
			ran.add(key);
			this.agenda.succeeded(key, 0);
		}
		return ran;
	}

	private void takeOver(String... listed) {
		this.owner = true;
		this.agenda.takeOver(List.of(listed), 0);
	}

	@Test
	void addsOfAWaitingKeyBecomeOneAndThoseInItsRunGiveOneMore() {
		add("a", "a");
		assertThat(this.agenda.start()).isEqualTo("a");
		add("a", "a");
		assertThat(this.agenda.start()).isNull();
		this.agenda.succeeded("a", 0);
		assertThat(drain()).containsExactly("a");
		assertThat(this.agenda.unfinished()).isEmpty();
	}

	@Test
	void whatAHandoverAwaitsGoesFirstThenEventsThenTheLatestOfBeforeThenTheBacklog() {
		this.owner = false;
		add("changed", "deleted");
		assertThat(drain()).isEmpty();
		takeOver("quiet", "changed", "busy");
		add("new", "busy", "parting");
		assertThat(drain()).containsExactly("parting", "new", "busy", "deleted", "changed", "quiet");
	}

	@Test
	void theLatestAddGoesFirstWhicheverShardCameFirst() {
		List<String> owned = new ArrayList<>();
		Agenda sharded = new Agenda(3, owned::contains, (key) -> false);
		Stream.of("a", "b", "c").forEach((key) -> sharded.add(key, 0));
		for (String key : List.of("b", "c", "a")) {
			owned.add(key);
			sharded.takeOver(List.of(), 0);
		}
		assertThat(Stream.generate(sharded::start).limit(3)).containsExactly("c", "b", "a");
	}

	@Test
	void endlessEventsDoNotStarveTheBacklog() {
		takeOver("quiet");
		IntStream.range(0, 100).forEach((i) -> this.agenda.add("event" + i, 1));
		assertThat(drain().indexOf("quiet")).isEqualTo(16);
	}

	@Test
	void retriesLeaveAWorkerForTheOthers() {
		add("a", "b", "c");
		for (int i = 0; i < 3; i++) {
			this.agenda.failed(this.agenda.start(), "slowly", 0);
		}
		Stream.of("a", "b", "c").forEach((key) -> this.agenda.retry(key, 0));
		assertThat(Stream.generate(this.agenda::start).limit(3)).containsExactly("a", "b", null);
		add("sound");
		assertThat(drain()).containsExactly("sound");
	}

	@Test
	void aKeysDelayDoublesUpToFiveMinutesAndASuccessEndsIt() {
		List<Long> millis = new ArrayList<>();
		this.agenda.add("a", 7);
		for (int i = 0; i < 2000; i++) {
			millis.add(this.agenda.failed(this.agenda.start(), "no", 10).delay() / 1_000_000);
			this.agenda.retry("a", 20);
		}
		assertThat(millis).startsWith(100L, 200L, 400L).endsWith(300_000L).isSorted();
		assertThat(this.agenda.dueSince()).hasValue(7);
		drain();
		assertThat(this.agenda.dueSince()).isEmpty();
		add("a");
		assertThat(this.agenda.failed(this.agenda.start(), "no", 0).inARow()).isOne();
	}

	@Test
	void whatATermLeavesUndoneComesBackInTheNextWithoutBeingListed() {
		takeOver("listed");
		add("failing", "running", "waiting");
		this.agenda.failed(this.agenda.start(), "no", 0);
		String running = this.agenda.start();
		this.owner = false;
		this.agenda.letGo();
		this.agenda.cutShort(running, 0);
		assertThat(this.agenda.depth()).isZero();
		assertThat(this.agenda.dueSince()).isEmpty();
		takeOver();
		assertThat(drain()).containsExactlyInAnyOrder("failing", "running", "waiting");
	}

	@Test
	void aKeyIsRememberedForFifteenMinutesAndALeaseFromItsLastAdd() {
		this.owner = false;
		add("again", "once");
		this.agenda.age(15 * 60 * Timings.SECOND + LEASE, LEASE);
		assertThat(this.agenda.unfinished()).containsExactly("again", "once");
		add("again");
		this.agenda.age(1, LEASE);
		assertThat(this.agenda.unfinished()).containsExactly("again");
	}

	@Test
	void onlyTheLatestHundredThousandAreRemembered() {
		this.owner = false;
		IntStream.rangeClosed(0, 100_000).forEach((i) -> add("key" + i));
		assertThat(this.agenda.unfinished().count()).isEqualTo(100_000);
		assertThat(this.agenda.unfinished().findFirst()).hasValue("key1");
	}

}
