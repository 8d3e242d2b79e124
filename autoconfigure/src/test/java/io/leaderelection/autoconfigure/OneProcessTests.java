package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.context.TaskBeans;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A process, a context tree and a bean each count once.
 */
class OneProcessTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private final List<String> seen = new CopyOnWriteArrayList<>();

	private ApplicationContextRunner named(String name, ApplicationContextRunner runner) {
		return runner.withBean(name, LeaderTask.class, () -> (term) -> this.seen.add(name + " " + term.fencingToken()))
			.withInitializer(Contexts.listening(LeadershipGrantedEvent.class, () -> this.seen.add(name + " granted")))
			.withInitializer(Contexts.listening(LeadershipRevokedEvent.class, () -> this.seen.add(name + " revoked")));
	}

	@Test
	void eachStartIsANewReplicaThatDoesNotTakeAnEarlierOnesRecordForItsOwn() {
		Contexts.on(this.server).run((context) -> {
			Leadership leadership = Contexts.leader(context);
			String first = leadership.identity();
			// As in a checkpoint's other copy, the first identity goes on holding the
			// Lease.
			this.server.answerAll(403);
			context.stop();
			this.server.heal();
			context.start();
			Contexts.await().until(() -> leadership.currentLeader().isPresent());
			assertThat(leadership.currentLeader()).contains(first);
			assertThat(leadership.identity()).isNotEqualTo(first);
			assertThat(leadership.isLeader()).isFalse();
		});
	}

	@Test
	void beansThatWereMadeWithTheElectionOffElectOnceTheyStartInAPod() {
		this.server.setHolder("other", 600);
		Contexts.on(this.server).withPropertyValues("leader-election.enabled=").run((context) -> {
			MeterRegistry meters = new SimpleMeterRegistry();
			context.getBean(ElectionMetrics.class).bindTo(meters);
			Leadership leadership = Contexts.leader(context);
			context.stop();
			TestPropertyValues.of("KUBERNETES_SERVICE_HOST=127.0.0.1", "HOSTNAME=pod-7").applyTo(context);
			context.start();
			Contexts.await().until(() -> leadership.currentLeader().equals(Optional.of("other")));
			assertThat(leadership.identity()).startsWith("pod-7_");
			assertThat(meters.get("leader.election.leader").gauges()).singleElement()
				.returns("stub/app", (gauge) -> gauge.getId().getTag("lease"));
		});
	}

	@Test
	void aChildWithItsOwnLeaseHasItsOwnElectionAndEvents() {
		try (StubApiServer second = new StubApiServer()) {
			this.server.setHolder("other", 600);
			named("parent", Contexts.on(this.server))
				.run((parent) -> named("child", Contexts.on(second)).withParent(parent.getSourceApplicationContext())
					.withPropertyValues("leader-election.lease-name=child")
					.run((child) -> {
						assertThat(Contexts.leader(child).identity()).isEqualTo(second.holder());
						assertThat(parent.getBean(Leadership.class).isLeader()).isFalse();
					}));
			assertThat(second.requests()).anyMatch((request) -> request.endsWith("/leases/child"));
			assertThat(this.seen).contains("child granted", "child revoked")
				.noneMatch((line) -> line.contains("parent"));
		}
	}

	@Test
	void aChildWithItsParentsLeaseLeadsInTheSameTermAndLeavesItsParentLeading() {
		named("parent", Contexts.on(this.server)).run((parent) -> {
			Leadership leadership = Contexts.leader(parent);
			named("child", Contexts.on(this.server)).withParent(parent.getSourceApplicationContext()).run((child) -> {
				Term term = Contexts.leader(child).currentTerm().orElseThrow();
				assertThat(leadership.currentTerm()).contains(term);
				Contexts.await()
					.until(() -> this.seen
						.containsAll(List.of("parent " + term.fencingToken(), "child " + term.fencingToken())));
			});
			Contexts.leader(parent);
		});
		assertThat(this.seen).filteredOn((line) -> line.matches("child \\D+"))
			.containsExactly("child granted", "child revoked");
		assertThat(String.join(",", this.seen.stream().filter((line) -> line.matches("parent \\D+")).toList()))
			.matches("(parent granted,parent revoked,?){3}");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aParentThatCannotStandAgainAfterItsChildHasLeftSaysSo(CapturedOutput output) {
		Contexts.on(this.server).run((parent) -> {
			Contexts.on(this.server).withParent(parent.getSourceApplicationContext()).run((child) -> {
				Contexts.leader(child);
				TestPropertyValues.of("leader-election.renew-deadline=1h").applyTo(parent);
			});
			Contexts.await().until(() -> output.getAll().contains("could not start again"));
			assertThat(output).contains("leader-election.renew-deadline is '3600s'");
			assertThat(parent.getBean(ElectionReport.class).liveness()).isEqualTo("DOWN");
		});
	}

	@Test
	@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
	void aRefreshScopedTaskRunsOnceBlocksNoRefreshAndIsRenewedForTheNextTerm() {
		List<Object> runs = new CopyOnWriteArrayList<>();
		Contexts.off()
			.withUserConfiguration(Refreshing.class)
			.withBean("runs", Runs.class, () -> runs::add)
			.run((context) -> {
				Contexts.await().until(() -> !runs.isEmpty());
				context.getBean(RefreshScope.class).refreshAll();
				TestLeadership election = context.getBean(TestLeadership.class);
				election.revoke();
				assertThat(runs).hasSize(1);
				election.grant();
				Contexts.await().until(() -> runs.size() == 2);
				assertThat(runs.get(1)).isNotSameAs(runs.get(0));
			});
	}

	@Test
	void oneTaskUnderTwoNamesRunsOnce() {
		LeaderTask task = (term) -> {
		};
		Contexts.off()
			.withBean("first", LeaderTask.class, () -> task)
			.withBean("second", LeaderTask.class, () -> task)
			.run((context) -> assertThat(TaskBeans.in(context).keySet()).containsExactly("first"));
	}

	interface Runs extends Consumer<Object> {

	}

	@Configuration(proxyBeanMethods = false)
	static class Refreshing {

		@Bean
		static RefreshScope refreshScope() {
			return new RefreshScope();
		}

		@Bean
		@org.springframework.cloud.context.config.annotation.RefreshScope
		LeaderTask task(Runs runs) {
			return new LeaderTask() {

				@Override
				public void run(Term term) throws InterruptedException {
					runs.accept(this);
					new CountDownLatch(1).await();
				}

			};
		}

	}

}
