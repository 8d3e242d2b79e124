package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * The Lease outlasts the work while the context closes, whoever closes it.
 */
class ShutdownTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private final List<String> seen = new CopyOnWriteArrayList<>();

	private final CompletableFuture<Void> freed = new CompletableFuture<>();

	@AfterEach
	void free() {
		this.freed.complete(null);
	}

	@Test
	void workThatOutlivesTheContextKeepsTheLeaseButNotTheJvmAndIsReleasedWhenItEnds() {
		Set<Thread> earlier = Thread.getAllStackTraces().keySet();
		Contexts.on(this.server)
			.withPropertyValues("leader-election.drain-timeout=100ms")
			.withBean(LeaderTask.class, () -> (term) -> {
				this.seen.add("started");
				this.freed.join();
			})
			.run((context) -> {
				Contexts.await().until(() -> !this.seen.isEmpty());
				context.stop();
				assertThatThrownBy(context::start)
					.hasRootCauseMessage("The election cannot start again while earlier leader work is still running");
			});
		Contexts.awaitRenewals(this.server);
		assertThat(this.server.holder()).isNotEmpty();
		assertThat(Thread.getAllStackTraces().keySet())
			.filteredOn((thread) -> !earlier.contains(thread) && thread.getName().equals("leader-election-loop"))
			.singleElement()
			.returns(true, Thread::isDaemon);
		this.freed.complete(null);
		Contexts.await().until(() -> this.server.holder().isEmpty());
	}

	@Test
	void aCallThatObeysItsInterruptIsReleasedBeforeTheContextHasClosed() {
		Contexts.on(this.server)
			.withPropertyValues("leader-election.drain-timeout=200ms")
			.withBean(Guarded.class)
			.run((context) -> {
				Contexts.leader(context);
				Guarded guarded = context.getBean(Guarded.class);
				new Thread(() -> guarded.run(() -> {
					this.seen.add("started");
					this.seen.add(catchThrowable(new CountDownLatch(1)::await).getClass().getSimpleName());
				})).start();
				Contexts.await().until(() -> !this.seen.isEmpty());
			});
		assertThat(this.seen).containsExactly("started", "InterruptedException");
		assertThat(this.server.holder()).isEmpty();
	}

	@Test
	void aListenerThatBlocksIsInterruptedWhenItIsOverdue() {
		Contexts.on(this.server)
			.withPropertyValues("leader-election.drain-timeout=200ms")
			.withInitializer(Contexts.listening(LeadershipRevokedEvent.class,
					() -> this.seen.add(catchThrowable(new CountDownLatch(1)::await).getClass().getSimpleName())))
			.withInitializer(Contexts.listening(LeadershipRevokedEvent.class,
					() -> this.seen.add("interrupted=" + Thread.currentThread().isInterrupted())))
			.run(Contexts::leader);
		assertThat(this.seen).containsExactly("InterruptedException", "interrupted=false");
		assertThat(this.server.holder()).isEmpty();
	}

	// With an hour to drain, waiting for the closing thread itself would end in the
	// test's limit.
	@ParameterizedTest
	@ValueSource(strings = { "task", "call", "granted listener", "revoked listener" })
	@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
	void workThatClosesTheContextWaitsForTheOtherWorkAndTheLeaseIsReleased(String closer) {
		CompletableFuture<ConfigurableApplicationContext> ready = new CompletableFuture<>();
		CompletableFuture<String> holderAfterClose = new CompletableFuture<>();
		Function<String, Runnable> closeIf = (who) -> () -> {
			if (closer.equals(who)) {
				ready.join().close();
				holderAfterClose
					.complete(this.server.holder() + " interrupted=" + Thread.currentThread().isInterrupted());
			}
		};
		Contexts.on(this.server)
			.withPropertyValues("leader-election.drain-timeout=1h")
			.withBean(Guarded.class)
			.withBean("closing", LeaderTask.class, () -> (term) -> closeIf.apply("task").run())
			.withBean("other", LeaderTask.class, () -> (term) -> {
				this.seen.add("other started");
				catchThrowable(new CountDownLatch(1)::await);
				Contexts.awaitRenewals(this.server);
				this.seen.add("other drained");
			})
			.withInitializer(Contexts.listening(LeadershipGrantedEvent.class, closeIf.apply("granted listener")))
			.withInitializer(Contexts.listening(LeadershipRevokedEvent.class, closeIf.apply("revoked listener")))
			.withInitializer(Contexts.listening(LeadershipGrantedEvent.class, () -> this.seen.add("granted")))
			.withInitializer(Contexts.listening(LeadershipRevokedEvent.class, () -> this.seen.add("revoked")))
			.run((context) -> {
				Contexts.await().until(() -> this.seen.contains("other started"));
				Leadership leadership = context.getBean(Leadership.class);
				Guarded guarded = context.getBean(Guarded.class);
				ready.complete(context.getSourceApplicationContext());
				switch (closer) {
					case "call" -> guarded.run(closeIf.apply("call"));
					case "revoked listener" -> leadership.stepDown();
					default -> holderAfterClose.join();
				}
				assertThat(holderAfterClose.join()).isEqualTo(" interrupted=false");
			});
		assertThat(this.seen).contains("other drained").containsSubsequence("granted", "revoked");
	}

	@Test
	void workThatClosesAnotherContextIsStillWaitedFor() {
		GenericApplicationContext other = new GenericApplicationContext();
		other.registerBean(DisposableBean.class, () -> () -> {
			this.seen.add("closing");
			this.freed.join();
		});
		other.refresh();
		Contexts.on(this.server).withBean(LeaderTask.class, () -> (term) -> other.close()).run((context) -> {
			Contexts.await().until(() -> !this.seen.isEmpty());
			Leadership leadership = context.getBean(Leadership.class);
			CompletableFuture<Void> stopped = CompletableFuture.runAsync(((Lifecycle) context)::stop);
			Contexts.await().until(() -> !leadership.isLeader());
			Contexts.awaitRenewals(this.server);
			assertThat(this.server.holder()).isEqualTo(leadership.identity());
			this.freed.complete(null);
			stopped.join();
		});
	}

	static class Guarded {

		@LeaderOnly
		void run(Runnable work) {
			work.run();
		}

	}

}
