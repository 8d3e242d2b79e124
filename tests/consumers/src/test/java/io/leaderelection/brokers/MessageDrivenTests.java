package io.leaderelection.brokers;

import io.leaderelection.LeaderTask;
import jakarta.jms.ConnectionFactory;
import org.junit.jupiter.api.Tag;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.jms.dsl.Jms;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/**
 * A flow of Spring Integration that begins with a listener container.
 */
@Tag("slow")
class MessageDrivenTests extends BrokerContract {

	@Override
	Broker broker() {
		return ArtemisBroker.SHARED;
	}

	@Override
	Class<? extends Application> application() {
		return Flow.class;
	}

	@Override
	String autoConfigurations() {
		return "\\.(Artemis|Integration)AutoConfiguration";
	}

	@Override
	boolean hasOwnHook() {
		return false;
	}

	@Override
	LeaderTask task(ApplicationContext replica) {
		return LeaderTask.of(replica.getBean("flow", Lifecycle.class));
	}

	@Override
	Lifecycle consumer(ApplicationContext replica) {
		return replica.getBean(Flow.class).container;
	}

	static class Flow extends Application {

		final DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();

		@Bean
		IntegrationFlow flow(ConnectionFactory connections, @Value("${queue}") String queue) {
			this.container.setConnectionFactory(connections);
			this.container.setDestinationName(queue);
			this.container.setSessionTransacted(true);
			this.container.setReceiveTimeout(50);
			this.container.setRecoveryInterval(50);
			return IntegrationFlow.from(Jms.messageDrivenChannelAdapter(this.container))
				.handle((message) -> handle((String) message.getPayload()))
				.get();
		}

	}

}
