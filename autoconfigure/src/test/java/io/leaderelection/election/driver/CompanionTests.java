package io.leaderelection.election.driver;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.EventQueue;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.driver.Rig.await;
import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * An election answers for its companion's work as for its own.
 */
class CompanionTests {

	private final Set<Object> heard = ConcurrentHashMap.newKeySet();

	private final LeaseTerm term = new LeaseTerm(7, 1, () -> 0);

	private final ElectionSettings settings = MemoryLeaseStore.settings("me",
			new Timings(2 * SECOND, SECOND, SECOND / 10, 60 * SECOND));

	private final Election election = new Election(this.settings, new JvmPlatform());

	private volatile Companion companion;

	private volatile ElectionDriver driver;

	@BeforeEach
	void start() {
		this.election.start(() -> new ElectionSetup(this.settings, new MemoryLeaseStore(),
				new ThreadedStoreCalls(Threads.parallel("io")), List.of(), (event) -> List.of(), List.of(),
				Optional.of((context, driver) -> {
					this.driver = driver;
					this.companion = new Companion(context);
					return this.companion;
				})));
	}

	@AfterEach
	void stop() {
		this.companion.scope.revoke(Reason.SHUTDOWN);
		this.election.beginStop();
	}

	@Test
	void itIsSteppedAndHearsWhatTheElectionDoes() {
		await(() -> this.heard.containsAll(List.of("stepped", State.Leading.class)));
		this.driver.tell(new Input.Terminating());
		assertThat(this.heard).contains(new Input.Terminating());
		await(() -> this.heard.contains(State.Draining.class));
		try (WorkPermit ignored = this.companion.scope.work().admit("a call", Urgency.LOSS)) {
			assertThat(this.election.termOfCall()).containsSame(this.term);
		}
	}

	@Test
	void itDrainsAtTheSameTimeAsTheLeadersWork() {
		await(this.election::isLeader);
		WorkPermit job = this.election.work().adopt("a job", Thread::onSpinWait);
		try (WorkPermit ignored = this.companion.scope.work().admit("a call that shuts down", Urgency.LOSS)) {
			this.election.beginStop();
			assertThat(this.heard).contains("shut down");
			assertThat(this.companion.scope.describeWork()).isEqualTo("the event listeners of shard 0");
		}
		job.close();
	}

	@Test
	void itsWorkHoldsUpTheEndOfAStopAndTheNextStart() {
		await(this.election::isLeader);
		CompletableFuture<Void> over = new CompletableFuture<>();
		this.election.beginStop().orElseThrow().whenOver(() -> over.complete(null));
		await(() -> this.companion.ended().getNumberOfDependents() > 0);
		assertThat(over).isNotDone();
		assertThatIllegalStateException().isThrownBy(this::start);
		this.companion.scope.revoke(Reason.SHUTDOWN);
		await(over::isDone);
		assertThat(this.election.isWorking()).isFalse();
	}

	@Test
	void aDeadElectionShutsItDown() {
		this.driver.fail(new IllegalStateException("pretended"));
		await(() -> this.heard.contains("shut down"));
	}

	/** Has one term, and ends with that term's work. */
	private final class Companion extends Driver<String> {

		private final Scope scope;

		Companion(Context context) {
			super(context);
			this.scope = new Scope(0, this, context.listeners(), new EventQueue(() -> Runnable::run),
					new TermWork.Stoppers(Runnable::run, Runnable::run), context.supervisor());
			this.scope.grant(CompanionTests.this.term);
		}

		@Override
		protected OptionalLong advance() {
			CompanionTests.this.heard.add("stepped");
			return takeInputs().isEmpty() ? OptionalLong.of(Long.MAX_VALUE) : OptionalLong.empty();
		}

		@Override
		protected void follow(ElectionStatus status) {
			CompanionTests.this.heard.add(status.state().getClass());
		}

		@Override
		public void tell(Input.Finding finding) {
			CompanionTests.this.heard.add(finding);
		}

		@Override
		public void shutDown() {
			CompanionTests.this.heard.add("shut down");
		}

		@Override
		public void workStopped(Scope scope) {
			post("stopped");
		}

		@Override
		public List<Scope> scopes() {
			return List.of(this.scope);
		}

		@Override
		protected void finish() {
			ended().complete(null);
		}

		@Override
		protected void reportCrash(Throwable cause) {
			CompanionTests.this.heard.add(cause);
		}

		@Override
		public void stepDown(Scope scope, LeaseTerm term, long backOff, String cause) {
			CompanionTests.this.heard.add(cause);
		}

	}

}
