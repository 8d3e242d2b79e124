package io.leaderelection.brokers;

import java.util.List;

import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration;
import org.springframework.boot.autoconfigure.jms.artemis.ArtemisAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.test.util.TestSocketUtils;

class ArtemisTests extends ListenerContract {

	private static final String URL = "tcp://127.0.0.1:" + TestSocketUtils.findAvailableTcpPort();

	private static final EmbeddedActiveMQ broker = new EmbeddedActiveMQ();

	@BeforeAll
	static void startBroker() throws Exception {
		broker
			.setConfiguration(new ConfigurationImpl().setPersistenceEnabled(false)
				.setSecurityEnabled(false)
				.setJMXManagementEnabled(false)
				.setMaxDiskUsage(-1)
				.addAcceptorConfiguration("tcp", URL))
			.start();
	}

	@AfterAll
	static void stopBroker() throws Exception {
		broker.stop();
	}

	@Override
	Class<? extends WithJournal> application() {
		return Application.class;
	}

	@Override
	List<String> properties() {
		return List.of("spring.artemis.mode=native", "spring.artemis.broker-url=" + URL,
				"spring.jms.listener.receive-timeout=50ms");
	}

	@Override
	void send(ApplicationContext replica, String message) {
		replica.getBean(JmsTemplate.class).convertAndSend(this.queue, message);
	}

	@Override
	JmsListenerEndpointRegistry registry(ApplicationContext replica) {
		return replica.getBean(JmsListenerEndpointRegistry.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String id) {
		return registry(replica).getListenerContainer(id);
	}

	@ImportAutoConfiguration({ ArtemisAutoConfiguration.class, JmsAutoConfiguration.class })
	static class Application extends WithJournal {

		@JmsListener(id = "orders", destination = "${queue}")
		void orders(String message) {
			handle(message);
		}

		@JmsListener(id = "audit", destination = "audit")
		void audit(String message) {
		}

	}

}
