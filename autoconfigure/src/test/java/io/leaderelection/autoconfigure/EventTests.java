package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class EventTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private final List<String> heard = new CopyOnWriteArrayList<>();

	private ApplicationContextRunner runner() {
		return Contexts.on(this.server).withBean(Recorder.class, () -> new Recorder(this.heard));
	}

	@Test
	void eventsAlternateAfterTheStateHasChanged() {
		runner().run((context) -> {
			Leadership leadership = context.getBean(Leadership.class);
			Contexts.await().until(() -> this.heard.size() == 1);
			leadership.stepDown();
			assertThat(leadership.isLeader()).isFalse();
			Contexts.await().until(() -> this.heard.size() == 3);
			this.server.setHolder("other", 1);
			Contexts.await().until(() -> this.heard.size() == 5);
		});
		assertThat(this.heard).containsExactly("granted leader=true", "STEPPED_DOWN leader=false valid=true",
				"granted leader=true", "LOST leader=false valid=false", "granted leader=true",
				"SHUTDOWN leader=false valid=true");
		assertThat(this.server.holder()).isEmpty();
	}

	@Test
	void aFollowerHearsWhoLeadsAndNoRevocation() {
		this.server.setHolder("other", 600);
		List<LeaderChangedEvent> changes = new CopyOnWriteArrayList<>();
		runner().withBean(ApplicationListener.class, () -> on(LeaderChangedEvent.class, changes::add))
			.run((context) -> {
				Contexts.await().until(() -> !changes.isEmpty());
				assertThat(context.getBean(Leadership.class).currentLeader()).contains("other");
			});
		assertThat(changes).containsExactly(new LeaderChangedEvent("other"));
		assertThat(this.heard).isEmpty();
	}

	@Test
	void aListenerThatThrowsCostsNoOtherItsEvent() {
		runner().withBean(Thrower.class).run((context) -> Contexts.await().until(() -> !this.heard.isEmpty()));
		assertThat(this.heard).containsExactly("granted leader=true", "SHUTDOWN leader=false valid=true");
	}

	@Test
	void aListenerThatBlocksHoldsUpNeitherRenewalNorRevocation() {
		CompletableFuture<Void> unblocked = new CompletableFuture<>();
		runner()
			.withBean(ApplicationListener.class, () -> on(LeadershipGrantedEvent.class, (event) -> unblocked.join()))
			.run((context) -> {
				Leadership leadership = Contexts.leader(context);
				Contexts.awaitRenewals(this.server);
				assertThat(leadership.isLeader()).isTrue();
				this.server.setHolder("other", 600);
				Contexts.await().until(() -> !leadership.isLeader());
				unblocked.complete(null);
			});
		assertThat(this.heard).endsWith("LOST leader=false valid=false");
	}

	@Test
	@Timeout(60)
	void revokedIsDeliveredAndShutdownEndsWhenTheApiServerHangs() {
		runner().withPropertyValues("leader-election.renew-deadline=4s").run((context) -> {
			Contexts.await().until(() -> !this.heard.isEmpty());
			this.server.inject((exchange) -> StubApiServer.hang());
		});
		assertThat(this.heard).endsWith("SHUTDOWN leader=false valid=true");
	}

	@Test
	void aStoppedContextCanStartAgain() {
		runner().run((context) -> {
			Term first = Contexts.leader(context).currentTerm().orElseThrow();
			context.stop();
			assertThat(this.server.holder()).isEmpty();
			context.start();
			assertThat(Contexts.leader(context).currentTerm().orElseThrow().fencingToken())
				.isGreaterThan(first.fencingToken());
			assertThat(first.isValid()).isFalse();
		});
	}

	@Test
	void testLeadershipDrivesTheRealEvents() {
		Contexts.off().withBean(Recorder.class, () -> new Recorder(this.heard)).run((context) -> {
			TestLeadership test = context.getBean(TestLeadership.class);
			test.grant();
			test.revoke();
			test.revoke();
			test.grant();
			test.lose();
			assertThat(this.heard).containsExactly("granted leader=true", "STEPPED_DOWN leader=false valid=true",
					"granted leader=true", "LOST leader=false valid=false");
		});
	}

	@Test
	void testLeadershipRefusesARealElection() {
		runner().run(
				(context) -> assertThatIllegalStateException().isThrownBy(context.getBean(TestLeadership.class)::revoke)
					.withMessageContaining("enabled=false"));
	}

	private static <T> ApplicationListener<ApplicationEvent> on(Class<T> type, Consumer<T> listener) {
		return (event) -> {
			if (event instanceof PayloadApplicationEvent<?> wrapper && type.isInstance(wrapper.getPayload())) {
				listener.accept(type.cast(wrapper.getPayload()));
			}
		};
	}

	static class Recorder {

		private final List<String> heard;

		@Autowired
		private Leadership leadership;

		Recorder(List<String> heard) {
			this.heard = heard;
		}

		@EventListener
		void granted(LeadershipGrantedEvent event) {
			this.heard.add("granted leader=" + this.leadership.isLeader());
		}

		@EventListener
		void revoked(LeadershipRevokedEvent event) {
			this.heard
				.add(event.reason() + " leader=" + this.leadership.isLeader() + " valid=" + event.term().isValid());
		}

	}

	static class Thrower {

		@Order(Ordered.HIGHEST_PRECEDENCE)
		@EventListener({ LeadershipGrantedEvent.class, LeadershipRevokedEvent.class })
		void fail() {
			throw new AssertionError("pretended");
		}

	}

}
