package io.leaderelection.election.driver;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What an election passes on, and when. Its loop turns only when it is woken, so no timer
 * can make up for news that was not passed on.
 */
class NewsTests {

	private final Queue<Runnable> due = new ArrayDeque<>();

	private final List<String> leaders = new ArrayList<>();

	private final List<ElectionStatus> statuses = new ArrayList<>();

	private final List<String> overdue = new ArrayList<>();

	private final ElectionSettings settings = MemoryLeaseStore.settings("me",
			new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, SECOND));

	private final Election election = new Election(this.settings, new Queued());

	private long now = SECOND;

	private ElectionObserver.Inbox inbox;

	@BeforeEach
	void start() {
		this.election.start(() -> new ElectionSetup(this.settings, new MemoryLeaseStore(),
				new ThreadedStoreCalls(this.due::add), List.of(), (event) -> {
					if (event instanceof LeaderChangedEvent changed) {
						this.leaders.add(changed.leader());
					}
					return List.of();
				}, List.of(new Observer()), Optional.empty()));
		settle();
	}

	private void settle() {
		for (int task = 0; task < 1000 && !this.due.isEmpty(); task++) {
			this.due.poll().run();
		}
	}

	@Test
	void eachChangeIsToldOnce() {
		assertThat(this.election.isLeader()).isTrue();
		this.now += SECOND;
		assertThat(this.election.renewalAge()).contains(Duration.ofSeconds(1));
		this.election.stepDown();
		settle();
		assertThat(this.leaders).containsExactly("me", null);
		assertThat(this.statuses).extracting(ElectionStatus::state).hasAtLeastOneElementOfType(State.Leading.class);
		assertThat(this.statuses).endsWith(this.election.status());
		assertThat(this.overdue).isEmpty();
	}

	@Test
	void aFaultEndsTheTermAtOnceAndIsToldToo() {
		this.inbox.fail(new IllegalStateException("pretended"));
		settle();
		assertThat(this.election.isLeader()).isFalse();
		assertThat(this.leaders).containsExactly("me", null);
		assertThat(this.statuses).endsWith(ElectionStatus.NOT_STARTED);
	}

	private final class Queued extends JvmPlatform {

		@Override
		public long now() {
			return NewsTests.this.now;
		}

		@Override
		public Executor pool(String name, int threads) {
			return NewsTests.this.due::add;
		}

		@Override
		public void spawn(String name, Runnable task) {
			NewsTests.this.due.add(task);
		}

		@Override
		public LoopControl run(Loop loop) {
			return new LoopControl() {

				@Override
				public void wake() {
					NewsTests.this.due.add(loop::turn);
				}

				@Override
				public void letJvmExit() {
				}

			};
		}

	}

	private final class Observer implements ElectionObserver {

		@Override
		public void started(ElectionSettings settings, Inbox inbox) {
			NewsTests.this.inbox = inbox;
		}

		@Override
		public void changed(ElectionStatus status) {
			NewsTests.this.statuses.add(status);
		}

		@Override
		public void overdue(String work) {
			NewsTests.this.overdue.add(work);
		}

	}

}
