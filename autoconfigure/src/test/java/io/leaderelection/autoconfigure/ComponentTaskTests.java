package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.actuate.LeaderElectionEndpoint;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.scope.TermWork;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.Lifecycle;
import org.springframework.context.LifecycleProcessor;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.integration.annotation.EndpointId;
import org.springframework.integration.annotation.ServiceActivator;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.IntegrationFlowAdapter;
import org.springframework.integration.dsl.IntegrationFlowDefinition;
import org.springframework.integration.dsl.Pollers;
import org.springframework.integration.endpoint.EventDrivenConsumer;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.support.GenericMessage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

@ExtendWith(OutputCaptureExtension.class)
class ComponentTaskTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@SuppressWarnings("unchecked")
	private ApplicationContextRunner runner(Lifecycle component, LeaderTask task) {
		return Contexts.on(this.server)
			.withBean("component", (Class<Lifecycle>) component.getClass(), () -> component)
			.withBean("consumer", LeaderTask.class, () -> task);
	}

	private ApplicationContextRunner runner(Lifecycle component) {
		return runner(component, LeaderTask.of(component));
	}

	@ParameterizedTest
	@ValueSource(strings = { "plain", "smart", "proxied", "restarting", "with Boot's processor", "lazy" })
	void springNeverStartsItOnAFollower(String shape) {
		this.server.setHolder("other", 3600);
		Plain component = shape.equals("plain") ? new Plain() : new Smart();
		Smart unrelated = new Smart();
		LeaderTask task = LeaderTask
			.of(shape.equals("proxied") ? (Lifecycle) new ProxyFactory(component).getProxy() : component);
		ApplicationContextRunner runner = runner(component,
				shape.equals("restarting") ? LeaderTask.restarting(task) : task)
			.withBean("unrelated", Smart.class, () -> unrelated);
		if (shape.contains("Boot")) {
			runner = runner.withConfiguration(AutoConfigurations.of(LifecycleAutoConfiguration.class));
		}
		if (shape.equals("lazy")) {
			runner = runner.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()));
		}
		runner.run((context) -> {
			context.stop();
			context.start();
			assertThat(component.starts).hasValue(0);
			assertThat(unrelated.starts).hasValue(2);
			this.server.setHolder("", 1);
			Contexts.await().until(component::isRunning);
		});
		assertThat(component.starts).hasValue(1);
		assertThat(component.isRunning()).isFalse();
	}

	@ParameterizedTest
	@MethodSource
	void norAnIntegrationEndpoint(Class<?> application, String blindSpot) {
		this.server.setHolder("other", 3600);
		ApplicationContextRunner runner = Contexts.on(this.server).withUserConfiguration(application);
		if (blindSpot != null) {
			runner.run((context) -> assertThat(context).getFailure()
				.hasStackTraceContaining("cannot wait for all the work of the leader task task, because " + blindSpot)
				.hasStackTraceContaining("LeaderTask.allowingOverlap"));
			runner = runner.withBean(BeanPostProcessor.class, () -> new BeanPostProcessor() {
				@Override
				public Object postProcessAfterInitialization(Object bean, String name) {
					return (bean instanceof LeaderTask task) ? LeaderTask.allowingOverlap(task) : bean;
				}
			});
		}
		runner.run((context) -> {
			Lifecycle endpoint = context.getBean("endpoint", Lifecycle.class);
			assertThat(endpoint.isRunning()).isFalse();
			context.stop();
			context.start();
			assertThat(endpoint.isRunning()).isFalse();
			this.server.setHolder("", 1);
			Contexts.await().until(endpoint::isRunning);
		});
	}

	static Stream<Arguments> norAnIntegrationEndpoint() {
		return Stream.of(arguments(LedFlow.class, null), arguments(LedAdapterOfFlow.class, null),
				arguments(LedFlowAdapter.class, null),
				arguments(LedAnnotatedEndpoint.class,
						"the calls of its Spring Integration endpoint are made by others"),
				arguments(LedLambdaFlow.class, "the calls of its Spring Integration flow are made by others"),
				arguments(LedExecutorFlow.class, "its channel bean 'workers'"),
				arguments(LedBroadcastFlow.class, "its channel bean 'all'"),
				arguments(LedQueueingFlow.class, "its channel bean 'waiting'"));
	}

	@Test
	void norOneThatHasTheElectionsRole() {
		this.server.setHolder("other", 3600);
		Contexts.on(this.server)
			.withPropertyValues("leader-election.role=chief")
			.withUserConfiguration(FlowWithARole.class)
			.run((context) -> {
				Lifecycle endpoint = context.getBean("endpoint", Lifecycle.class);
				assertThat(endpoint.isRunning()).isFalse();
				this.server.setHolder("", 1);
				Contexts.await().until(endpoint::isRunning);
			});
	}

	@Test
	void theEndpointShowsACallWhileItRuns() {
		Source source = new Source();
		runner(source).withPropertyValues("management.endpoints.web.exposure.include=leaderelection").run((context) -> {
			Contexts.await().until(source::isRunning);
			Supplier<List<String>> calls = () -> new ObjectMapper()
				.valueToTree(context.getBean(LeaderElectionEndpoint.class).state())
				.at("/work/calls/list")
				.findValuesAsText("name");
			String name = "the component " + Source.class.getName();
			source.deliver(() -> assertThat(calls.get()).contains(name));
			assertThat(calls.get()).doesNotContain(name);
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aKeysTaskMustAllowItsOverlapInsideOrOutsideRestarting(boolean inside) {
		Sharded.context().run((context) -> {
			EventDrivenConsumer endpoint = new EventDrivenConsumer(new DirectChannel(), (message) -> {
			});
			Shards shards = context.getBean(Shards.class);
			assertThatException().isThrownBy(() -> shards.run("key", LeaderTask.of(endpoint)))
				.withMessageContaining("A handover cannot wait for all the work of the leader task number 1");
			LeaderTask task = LeaderTask.of(endpoint);
			shards.run("key", inside ? LeaderTask.restarting(LeaderTask.allowingOverlap(task))
					: LeaderTask.allowingOverlap(LeaderTask.restarting(task)));
			Contexts.await().until(endpoint::isRunning);
			endpoint.stop();
			Contexts.await().until(endpoint::isRunning);
		});
	}

	@Test
	void anErrorChannelDoesNotSwallowARefusal() {
		Source source = new Source();
		QueueChannel errors = new QueueChannel();
		source.setErrorChannel(errors);
		runner(source).run((context) -> {
			Contexts.await().until(source::isRunning);
			source.deliver(() -> {
				throw new IllegalStateException("pretended");
			});
		});
		assertThatException().isThrownBy(() -> source.deliver(() -> {
		})).withStackTraceContaining("has refused a message");
		assertThat(errors.getQueueSize()).isOne();
	}

	@Test
	void aCallThatComesAfterTheTermIsRefused() {
		Source source = new Source();
		runner(source).run((context) -> Contexts.await().until(source::isRunning));
		AtomicInteger calls = new AtomicInteger();
		assertThatException().isThrownBy(() -> source.deliver(calls::incrementAndGet))
			.isInstanceOf(NotLeaderException.class);
		assertThat(calls).hasValue(0);
	}

	@Test
	void aCallWithinACallDoesNotEndIt() {
		Source source = new Source();
		runner(source).run((context) -> {
			Contexts.await().until(source::isRunning);
			Leadership leadership = context.getBean(Leadership.class);
			source.deliver(() -> {
				source.deliver(() -> assertThat(leadership.termOfCall()).isPresent());
				assertThat(leadership.termOfCall()).isPresent();
			});
			assertThat(leadership.termOfCall()).isEmpty();
		});
	}

	@Test
	void aCallThatClosesTheContextIsNotWaitedFor() {
		Source source = new Source();
		runner(source).run((context) -> {
			Contexts.await().until(source::isRunning);
			source.deliver(context::close);
			assertThat(this.server.holder()).isNullOrEmpty();
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "blocks in stop", "calls back later", "says so later" })
	void theLeaseIsKeptUntilItHasStoppedWhateverInterruptsArrive(String style) {
		CountDownLatch mayStop = new CountDownLatch(1);
		Runnable work = () -> {
			try {
				mayStop.await();
			}
			catch (InterruptedException ex) {
				// Gives up waiting, as listener containers do.
			}
		};
		Plain component = switch (style) {
			case "blocks in stop" -> new Plain() {
				@Override
				public void stop() {
					super.stop();
					work.run();
				}
			};
			case "calls back later" -> new Smart() {
				@Override
				public void stop(Runnable callback) {
					stop();
					inBackground(work, callback);
				}
			};
			default -> new Plain() {
				@Override
				public void stop() {
					inBackground(work, super::stop);
				}
			};
		};
		runner(component).withPropertyValues("leader-election.drain-timeout=200ms").run((context) -> {
			Contexts.await().until(component::isRunning);
			String holder = this.server.holder();
			TermWork term = context.getBean(Election.class).work();
			context.getBean(Leadership.class).stepDown();
			try {
				Contexts.await().until(() -> context.getBean(ElectionReport.class).liveness().equals("DOWN"));
				Contexts.awaitRenewals(this.server);
				assertThat(term.hasStopped()).isFalse();
				assertThat(this.server.holder()).isEqualTo(holder);
			}
			finally {
				mayStop.countDown();
			}
			Contexts.await().until(term::hasStopped);
		});
	}

	private static void inBackground(Runnable first, Runnable second) {
		new Thread(() -> {
			first.run();
			second.run();
		}).start();
	}

	@Test
	void aStopThatThrowsIsTriedAgain() {
		AtomicInteger stops = new AtomicInteger();
		Plain component = new Plain() {
			@Override
			public void stop() {
				if (stops.incrementAndGet() == 1) {
					throw new IllegalStateException("pretended");
				}
				super.stop();
			}
		};
		runner(component).run((context) -> Contexts.await().until(component::isRunning));
		assertThat(component.isRunning()).isFalse();
		assertThat(stops).hasValue(2);
	}

	@ParameterizedTest
	@CsvSource({ "true, pretended", "false, is not running after start()" })
	void aFailedStartIsCleanedUpAndStepsDown(boolean throwsHalfway, String message, CapturedOutput output) {
		Plain component = new Plain() {
			@Override
			public void start() {
				assertThat(isRunning()).isFalse();
				super.start();
				if (throwsHalfway) {
					throw new IllegalStateException("pretended");
				}
				stop();
			}
		};
		runner(component).run((context) -> Contexts.await().until(() -> component.starts.get() >= 2));
		assertThat(output).contains("Leader task consumer failed; this replica stands again", message);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void oneThatStopsByItselfIsAFailure(boolean restarting, CapturedOutput output) {
		Smart component = new Smart();
		LeaderTask task = LeaderTask.of(component);
		runner(component, restarting ? LeaderTask.restarting(task) : task).run((context) -> {
			Contexts.await().until(component::isRunning);
			Term term = context.getBean(Leadership.class).currentTerm().orElseThrow();
			Contexts.awaitRenewals(this.server);
			component.stop();
			Contexts.await().until(() -> component.starts.get() == 2);
			assertThat(term.isValid()).isEqualTo(restarting);
		});
		assertThat(output).contains("Leader task consumer failed", "has stopped during the term");
	}

	@Test
	void whatCannotBeKeptFromAFollowerStopsStartup() {
		Plain started = new Plain();
		started.start();
		assertRefused(runner(started), "of the leader task consumer is running before this replica leads");
		Plain shared = new Plain();
		assertRefused(runner(shared).withBean("second", LeaderTask.class, () -> LeaderTask.of(shared)),
				"consumer and second both run");
		assertRefused(runner(shared).withBean("lifecycleProcessor", LifecycleProcessor.class, () -> mock()),
				"to be a DefaultLifecycleProcessor");
		assertRefused(runner(shared, LeaderTask.ofListener("orders")), "has no Kafka, JMS or RabbitMQ listener");
		assertThatIllegalArgumentException().isThrownBy(() -> LeaderTask.of(null)).withMessageContaining("ofListener");
	}

	private static void assertRefused(ApplicationContextRunner runner, String message) {
		runner.run((context) -> assertThat(context).getFailure().hasStackTraceContaining(message));
	}

	@Test
	void calledDirectlyItRunsForAsLongAsTheTermSays() throws Exception {
		Smart component = new Smart();
		Term term = mock();
		LeaderTask.of(component).run(term);
		assertThat(component.starts).hasValue(0);
		given(term.shouldContinue()).willReturn(true, true, false);
		LeaderTask.of(component).run(term);
		assertThat(component.starts).hasValue(1);
		assertThat(component.isRunning()).isFalse();
		assertThatIllegalStateException().isThrownBy(() -> LeaderTask.ofListener("orders").run(term))
			.withMessageContaining("must be a bean");
	}

	static class Plain implements Lifecycle {

		final AtomicInteger starts = new AtomicInteger();

		private volatile boolean running;

		@Override
		public void start() {
			this.starts.incrementAndGet();
			this.running = true;
		}

		@Override
		public void stop() {
			this.running = false;
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

	}

	static class Smart extends Plain implements SmartLifecycle {

	}

	/** A message-driven endpoint whose messages are the work to do. */
	static class Source extends MessageProducerSupport {

		Source() {
			setOutputChannel((message, timeout) -> {
				((Runnable) message.getPayload()).run();
				return true;
			});
		}

		void deliver(Runnable work) {
			sendMessage(new GenericMessage<>(work));
		}

	}

	@EnableIntegration
	abstract static class WithFlow {

		@Bean
		IntegrationFlow flow() {
			return IntegrationFlow
				.fromSupplier(() -> "tick", (adapter) -> adapter.id("endpoint").poller(Pollers.fixedDelay(1000)))
				.nullChannel();
		}

	}

	static class LedFlow extends WithFlow {

		@Bean
		LeaderTask task(IntegrationFlow flow) {
			return LeaderTask.of((Lifecycle) flow);
		}

	}

	@EnableIntegration
	abstract static class WithLedFlow {

		@Bean
		LeaderTask task(@Qualifier("flow") IntegrationFlow flow) {
			return LeaderTask.of((Lifecycle) flow);
		}

	}

	static class LedBroadcastFlow extends WithLedFlow {

		@Bean
		IntegrationFlow flow() {
			return IntegrationFlow
				.fromSupplier(() -> null, (source) -> source.id("endpoint").poller(Pollers.fixedDelay(10)))
				.channel((channels) -> channels.publishSubscribe("all", new SimpleAsyncTaskExecutor()))
				.nullChannel();
		}

	}

	static class LedQueueingFlow extends WithLedFlow {

		@Bean
		IntegrationFlow flow() {
			return IntegrationFlow
				.fromSupplier(() -> null, (source) -> source.id("endpoint").poller(Pollers.fixedDelay(10)))
				.channel((channels) -> channels.queue("waiting"))
				.get();
		}

	}

	@EnableIntegration
	static class FlowWithARole {

		@Bean
		IntegrationFlow flow() {
			return IntegrationFlow
				.fromSupplier(() -> null,
						(source) -> source.id("endpoint").role("chief").poller(Pollers.fixedDelay(10)))
				.nullChannel();
		}

	}

	static class LedLambdaFlow extends WithLedFlow {

		@Bean
		IntegrationFlow flow() {
			return (flow) -> flow.bridge((bridge) -> bridge.id("endpoint")).nullChannel();
		}

	}

	static class LedFlowAdapter extends WithLedFlow {

		@Bean
		IntegrationFlow flow() {
			return new IntegrationFlowAdapter() {

				@Override
				protected IntegrationFlowDefinition<?> buildFlow() {
					return fromSupplier(() -> "tick",
							(adapter) -> adapter.id("endpoint").poller(Pollers.fixedDelay(1000)))
						.channel("nullChannel");
				}

			};
		}

	}

	static class LedExecutorFlow extends WithLedFlow {

		@Bean
		IntegrationFlow flow() {
			return IntegrationFlow
				.fromSupplier(() -> "tick", (adapter) -> adapter.id("endpoint").poller(Pollers.fixedDelay(1000)))
				.channel((channels) -> channels.executor("workers", new SimpleAsyncTaskExecutor()))
				.nullChannel();
		}

	}

	static class LedAdapterOfFlow extends WithFlow {

		@Bean
		LeaderTask task(@Lazy @Qualifier("endpoint") Lifecycle endpoint) {
			return LeaderTask.of(endpoint);
		}

	}

	@EnableIntegration
	static class LedAnnotatedEndpoint {

		@EndpointId("endpoint")
		@ServiceActivator(inputChannel = "in")
		public void handle(String message) {
		}

		@Bean
		LeaderTask task(@Lazy @Qualifier("endpoint") Lifecycle endpoint) {
			return LeaderTask.of(endpoint);
		}

	}

}
