package io.leaderelection.brokers;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.leaderelection.LeaderTask;
import jakarta.jms.ConnectionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.config.SimpleJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.SimpleMessageListenerContainer;
import org.springframework.util.backoff.FixedBackOff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

@Tag("slow")
class ArtemisTests extends ListenerContract {

	private Class<? extends Application> application = Listeners.class;

	@ParameterizedTest
	@ValueSource(strings = { "kind=default", "kind=simple" })
	void handoversLoseNothingWithAHandMadeFactory(String kind) throws Exception {
		this.application = HandMade.class;
		assertHandoversLoseAndRepeatNothing(kind);
	}

	@ParameterizedTest
	@ValueSource(strings = { "kind=default", "kind=simple" })
	void norDoesALoss(String kind) throws Exception {
		this.application = HandMade.class;
		assertALossGivesBack(Journal.FRAGILE, kind);
	}

	@Test
	void aSimpleContainerHoldsNothingOnAReplicaThatHasNeverLed() throws Exception {
		this.application = HandMade.class;
		try (MockApiServer server = new MockApiServer();
				ConfigurableApplicationContext follower = startWith("a",
						taskBean(this::task)
							.andThen((context) -> context.registerBean(KubernetesClient.class, server::newClient)),
						"kind=simple", "leader-election.enabled=true", "leader-election.candidate=false")) {
			send(follower, "1");
			send(follower, "2");
			start("b", this::task, "kind=simple");
			awaitBegun("b 1", "b 2");
		}
	}

	@Test
	void aSimpleContainerTakesNothingBeforeItsTermThoughItsConnectionIsStarted() throws Exception {
		this.application = HandMade.class;
		broker().send(this.queue, "1");
		startWith("a", taskBean(this::task)
			.andThen((context) -> context.addBeanFactoryPostProcessor((last) -> context.registerBean(EarlyUser.class))),
				"kind=simple");
		awaitBegun("a 1");
	}

	@Test
	void aMessageThatFailsByItselfIsStillAcknowledged() throws Exception {
		this.application = HandMade.class;
		ApplicationContext replica = start("a", this::task, "kind=default");
		send(replica, Journal.BAD);
		send(replica, "1");
		awaitBegun("a 1");
		assertThat(this.journal.begun).containsExactly("a bad", "a 1");
	}

	@ParameterizedTest
	@CsvSource({ "kind=topic, Make the subscription durable", "kind=executor, Remove the executor",
			"kind=caching, setCacheConsumers(false)" })
	void whatMustLoseMessagesStopsStartupEvenIfOverlapIsAllowed(String kind, String remedy) {
		this.application = HandMade.class;
		assertThatException().isThrownBy(() -> start("a", (context) -> LeaderTask.allowingOverlap(task(context)), kind))
			.withMessageContaining(remedy);
	}

	@Override
	Broker broker() {
		return ArtemisBroker.SHARED;
	}

	@Override
	Class<? extends Application> application() {
		return this.application;
	}

	@Override
	String autoConfigurations() {
		return "\\.(Jms|Artemis)AutoConfiguration";
	}

	@Override
	boolean hasOwnHook() {
		return false;
	}

	@Override
	JmsListenerEndpointRegistry registry(ApplicationContext replica) {
		return replica.getBean(JmsListenerEndpointRegistry.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String listener) {
		return registry(replica).getListenerContainer(listener);
	}

	/** Not transacted, and on a connection that another listener keeps started. */
	static class HandMade extends Application {

		@JmsListener(id = "orders", destination = "${queue}", containerFactory = "handMade")
		void orders(String message) {
			handle(message);
		}

		@JmsListener(id = "audit", destination = "${queue}-audit", containerFactory = "handMade")
		void audit(String message) {
		}

		@Bean
		static JmsListenerContainerFactory<?> handMade(CachingConnectionFactory connections,
				@Value("${kind}") String kind) {
			connections.setCacheConsumers(kind.equals("caching"));
			if (kind.equals("simple") || kind.equals("executor")) {
				SimpleJmsListenerContainerFactory factory = new SimpleJmsListenerContainerFactory() {
					@Override
					protected void initializeContainer(SimpleMessageListenerContainer container) {
						container.setTaskExecutor(kind.equals("executor") ? Runnable::run : null);
					}
				};
				factory.setConnectionFactory(connections);
				return factory;
			}
			DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
			factory.setConnectionFactory(connections);
			factory.setPubSubDomain(kind.equals("topic"));
			factory.setReceiveTimeout(200L);
			return factory;
		}

	}

	/** Starts the shared connection once the containers have been made. */
	static class EarlyUser implements SmartInitializingSingleton {

		@Autowired
		private JmsTemplate template;

		@Override
		public void afterSingletonsInstantiated() {

			this.template.setReceiveTimeout(500);
			this.template.receive("empty");
		}

	}

	static class Listeners extends Application {

		@JmsListener(id = "orders", destination = "${queue}")
		void orders(String message) {
			handle(message);
		}

		@JmsListener(id = "audit", destination = "audit")
		@JmsListener(id = "spare", destination = "audit", containerFactory = "stopped")
		void audit(String message) {
		}

		@Bean
		static DefaultJmsListenerContainerFactory stopped(ConnectionFactory connections) {
			DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
			factory.setConnectionFactory(connections);
			factory.setAutoStartup(false);
			return factory;
		}

		@Bean
		static BeanPostProcessor quickRecovery() {
			return new BeanPostProcessor() {

				@Override
				public Object postProcessAfterInitialization(Object bean, String name) {
					if (bean instanceof DefaultJmsListenerContainerFactory factory) {
						factory.setBackOff(new FixedBackOff(50, Long.MAX_VALUE));
					}
					return bean;
				}

			};
		}

	}

}
