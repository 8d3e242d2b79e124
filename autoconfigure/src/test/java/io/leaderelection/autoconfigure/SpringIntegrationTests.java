package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.interop.IntegrationBridge;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.integration.IntegrationAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.integration.annotation.InboundChannelAdapter;
import org.springframework.integration.annotation.Role;
import org.springframework.integration.channel.ExecutorChannel;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.IntegrationFlowBuilder;
import org.springframework.integration.dsl.Pollers;
import org.springframework.integration.dsl.context.IntegrationFlowContext;
import org.springframework.integration.endpoint.SourcePollingChannelAdapter;
import org.springframework.integration.leader.AbstractCandidate;
import org.springframework.integration.leader.Candidate;
import org.springframework.integration.leader.Context;
import org.springframework.integration.leader.DefaultCandidate;
import org.springframework.integration.leader.event.AbstractLeaderEvent;
import org.springframework.integration.leader.event.OnGrantedEvent;
import org.springframework.integration.leader.event.OnRevokedEvent;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.DefaultLockRegistry;
import org.springframework.messaging.support.GenericMessage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.BDDMockito.given;
import static org.mockito.BDDMockito.willAnswer;
import static org.mockito.Mockito.mock;

class SpringIntegrationTests {

	private final List<String> heard = new CopyOnWriteArrayList<>();

	@Test
	void listenersGetAContextThatKnowsItsTermAndCanYield() {
		List<AbstractLeaderEvent> events = new CopyOnWriteArrayList<>();
		Contexts.off()
			.withPropertyValues("spring.cloud.kubernetes.leader.role=world")
			.withInitializer((context) -> context.addApplicationListener((event) -> {
				if (event instanceof AbstractLeaderEvent leaderEvent) {
					events.add(leaderEvent);
				}
			}))
			.run((context) -> {
				context.getBean(TestLeadership.class).grant();
				Context first = events.get(0).getContext();
				assertThat(first).returns(true, Context::isLeader).returns("world", Context::getRole);
				first.yield();
				Contexts.await().until(() -> events.size() == 3);
				assertThat(events).hasExactlyElementsOfTypes(OnGrantedEvent.class, OnRevokedEvent.class,
						OnGrantedEvent.class);
				first.yield();
				assertThat(first.isLeader()).isFalse();
				assertThat(events.get(2).getContext().isLeader()).isTrue();
			});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aCandidateMayReturnOrWorkUntilInterrupted(boolean works) {
		Contexts.off().withBean(Candidate.class, () -> new AbstractCandidate("id", "jobs") {

			@Override
			public void onGranted(Context context) throws InterruptedException {
				SpringIntegrationTests.this.heard.add("granted " + context.getRole());
				new CountDownLatch(works ? 1 : 0).await();
			}

			@Override
			public void onRevoked(Context context) {
				SpringIntegrationTests.this.heard.add("revoked " + context.isLeader());
			}

		}).run((context) -> {
			Contexts.await().until(() -> !this.heard.isEmpty());
			context.getBean(TestLeadership.class).revoke();
			assertThat(this.heard).containsExactly("granted jobs", "revoked false");
		});
	}

	@Test
	void aCandidateThatYieldsIsNeverRevokedWithAnInterrupt() {
		Contexts.off().withBean(Candidate.class, () -> new AbstractCandidate("id", "jobs") {

			@Override
			public void onGranted(Context context) {
				context.yield();
			}

			@Override
			public void onRevoked(Context context) {
				// Long enough for a late interrupt to arrive.
				Throwable interrupt = catchThrowable(() -> Thread.sleep(50));
				SpringIntegrationTests.this.heard.add("interrupted=" + (interrupt != null));
			}

		}).run((context) -> Contexts.await().until(() -> this.heard.size() >= 5));
		assertThat(this.heard).containsOnly("interrupted=false");
	}

	@Test
	void theCandidateOfTheApplicationsOwnInitiatorIsLeftAlone() {
		Candidate theirs = new DefaultCandidate("id", "theirs");
		Contexts.off()
			.withBean("theirs", Candidate.class, () -> theirs)
			.withBean("ours", Candidate.class, () -> new DefaultCandidate("id", "ours"))
			.withBean(LockRegistryLeaderInitiator.class, () -> {
				LockRegistryLeaderInitiator initiator = new LockRegistryLeaderInitiator(new DefaultLockRegistry(),
						theirs);
				initiator.setAutoStartup(false);
				return initiator;
			})
			.withInitializer((context) -> context.addApplicationListener((event) -> {
				if (event instanceof OnGrantedEvent granted) {
					this.heard.add(granted.getRole());
				}
			}))
			.run((context) -> {
				context.getBean(TestLeadership.class).grant();
				assertThat(this.heard).containsExactly("leader", "ours");
				List<String> tasks = new ArrayList<>();
				ElectionStart start = mock();
				given(start.contexts()).willReturn(List.of(context.getSourceApplicationContext()));
				willAnswer((call) -> tasks.add(call.<NamedTask>getArgument(0).name())).given(start).addTask(any());
				context.getBean("leaderElectionCandidateTasks", Feature.class).addTo(start);
				assertThat(tasks).containsExactly("ours");
			});
	}

	@Test
	void aHandoverWaitsForTheMessageOfARolesEndpoint() {
		Contexts.off().withUserConfiguration(Flow.class).run((context) -> {
			Flow flow = context.getBean(Flow.class);
			Contexts.await().until(() -> flow.term != null);
			assertThat(flow.term).isPresent();
			CompletableFuture<Void> handover = CompletableFuture.runAsync(context.getBean(TestLeadership.class)::revoke,
					(task) -> new Thread(task).start());
			Contexts.await().until(() -> !flow.term.get().shouldContinue());
			assertThat(handover).failsWithin(Duration.ofMillis(200));
			flow.letGo.complete(true);
			Contexts.await().until(() -> !flow.term.get().isValid());
			assertThat(flow.ended).containsExactly("order");
			assertThat(context.getBean("source", Lifecycle.class).isRunning()).isFalse();
			context.getBean(TestLeadership.class).grant();
			Contexts.await().until(() -> flow.ended.size() > 1);
		});
	}

	@ParameterizedTest
	@CsvSource({ "executor, hands messages to other threads", "routed, hands messages to other threads",
			"delayer, sends messages on from a timer", "aggregator, releases groups from a timer",
			"tap, hands messages to other threads", "gateway, hands messages to other threads",
			"enricher, hands messages to other threads", "dynamic, can name any channel",
			"async, replies from another thread" })
	void aHandOffInAnotherFlowStopsStartup(String kind, String why) {
		Contexts.off().withUserConfiguration(Flow.class, Aside.class).withBean("next", IntegrationFlow.class, () -> {
			IntegrationFlowBuilder next = IntegrationFlow.from("next.in").bridge();
			return switch (kind) {
				case "executor" -> next.channel(new ExecutorChannel(Runnable::run)).nullChannel();
				case "routed" -> next.routeToRecipients((router) -> router
					.recipientFlow((flow) -> flow.bridge().channel(new ExecutorChannel(Runnable::run)).nullChannel()))
					.get();
				case "delayer" -> next.delay((delayer) -> delayer.messageGroupId("late").defaultDelay(1)).nullChannel();
				case "tap" -> next.wireTap("aside").nullChannel();
				case "gateway" -> next.gateway("aside").nullChannel();
				case "enricher" -> next.enrich((enricher) -> enricher.requestChannel("aside")).nullChannel();
				case "dynamic" -> next.route("headers.next").get();
				case "async" -> next.handle(String.class, (order, headers) -> new CompletableFuture<>(),
						(handler) -> handler.async(true))
					.nullChannel();
				default -> next.aggregate((aggregator) -> aggregator.groupTimeout(1)).nullChannel();
			};
		}).run((context) -> assertThat(context).getFailure().hasStackTraceContaining(why));
	}

	@Test
	void aRouterThatCannotReachAHandOffIsAccepted() {
		ApplicationContextRunner runner = Contexts.off().withUserConfiguration(Flow.class);
		runner
			.withBean("next", IntegrationFlow.class, () -> IntegrationFlow.from("next.in").route("'nullChannel'").get())
			.run((context) -> assertThat(context).hasNotFailed().satisfies(SpringIntegrationTests::letGo));
		runner.withUserConfiguration(Aside.class)
			.withBean("next", IntegrationFlow.class,
					() -> IntegrationFlow.from("next.in")
						.route("payload", (router) -> router.channelMapping("order", "nullChannel"))
						.get())
			.run((context) -> assertThat(context).hasNotFailed().satisfies(SpringIntegrationTests::letGo));
	}

	private static void letGo(ApplicationContext context) {
		context.getBean(Flow.class).letGo.complete(false);
	}

	@Test
	void aRolesEndpointIsRefusedAfterStartup() {
		Contexts.off().withUserConfiguration(Aside.class).run((context) -> {
			IntegrationFlowContext flows = context.getBean(IntegrationFlowContext.class);
			Function<String, IntegrationFlow> withRole = (
					role) -> IntegrationFlow.from(role + ".in").bridge((bridge) -> bridge.role(role)).nullChannel();
			assertThatThrownBy(() -> flows.registration(withRole.apply("leader")).register())
				.hasStackTraceContaining("has the role 'leader', and was made after startup");
			assertThat(flows.registration(withRole.apply("other"))
				.register()
				.getInputChannel()
				.send(new GenericMessage<>("order"))).isTrue();
		});
	}

	@Test
	void aRolesLazyEndpointRunsAsATask() {
		CompletableFuture<Optional<Term>> term = new CompletableFuture<>();
		Contexts.off()
			.withUserConfiguration(Aside.class)
			.withInitializer((context) -> ((GenericApplicationContext) context)
				.registerBean(SourcePollingChannelAdapter.class, () -> {
					SourcePollingChannelAdapter poller = new SourcePollingChannelAdapter();
					poller.setSource(() -> new GenericMessage<>("order"));
					poller.setOutputChannel((message, timeout) -> {
						term.complete(context.getBean(Leadership.class).termOfCall());
						return true;
					});
					poller.setMaxMessagesPerPoll(1);
					poller.setRole("leader");
					return poller;
				}, (definition) -> definition.setLazyInit(true)))
			.run((context) -> assertThat(term.get(10, TimeUnit.SECONDS)).isPresent());
	}

	@Test
	void soDoesOneThatAnAnnotationMakes() {
		Contexts.off()
			.withConfiguration(
					AutoConfigurations.of(IntegrationAutoConfiguration.class, TaskSchedulingAutoConfiguration.class))
			.withBean(Annotated.class)
			.run((context) -> assertThat(context.getBean(Annotated.class).term.get(10, TimeUnit.SECONDS)).isPresent());
	}

	@Test
	void anApplicationWithoutItGetsNoBridge() {
		Contexts.off()
			.withClassLoader(new FilteredClassLoader("org.springframework.integration", "org.springframework.cloud"))
			.run((context) -> assertThat(context).hasSingleBean(Leadership.class)
				.doesNotHaveBean(IntegrationBridge.class));
	}

	static class Annotated {

		final CompletableFuture<Optional<Term>> term = new CompletableFuture<>();

		@Autowired
		private Leadership leadership;

		@Role("leader")
		@InboundChannelAdapter(channel = "nullChannel", autoStartup = "false")
		String poll() {
			this.term.complete(this.leadership.termOfCall());
			return null;
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableIntegration
	static class Aside {

		@Bean
		ExecutorChannel aside() {
			return new ExecutorChannel(Runnable::run);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableIntegration
	static class Flow {

		final CompletableFuture<Boolean> letGo = new CompletableFuture<>();

		final List<Object> ended = new CopyOnWriteArrayList<>();

		volatile Optional<Term> term;

		@Bean
		IntegrationFlow flow(Leadership leadership) {
			return IntegrationFlow
				.fromSupplier(() -> "order",
						(source) -> source.id("source").role("leader").poller(Pollers.fixedDelay(10)))
				.handle((order, headers) -> {
					this.term = leadership.termOfCall();
					return this.letGo.join() ? order : null;
				})
				.filter((order) -> !this.ended.add(order), (filter) -> filter.role("leader"))
				.channel("next.in")
				.get();
		}

	}

}
