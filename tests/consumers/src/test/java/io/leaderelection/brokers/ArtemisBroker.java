package io.leaderelection.brokers;

import java.util.List;

import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.test.util.TestSocketUtils;
import org.springframework.util.function.ThrowingSupplier;

final class ArtemisBroker extends Broker {

	static final ArtemisBroker SHARED = ThrowingSupplier.of(ArtemisBroker::new).get();

	private final JmsTemplate template;

	private ArtemisBroker() throws Exception {
		int port = TestSocketUtils.findAvailableTcpPort();
		new EmbeddedActiveMQ()
			.setConfiguration(new ConfigurationImpl().setPersistenceEnabled(false)
				.setSecurityEnabled(false)
				.setJMXManagementEnabled(false)
				.setMaxDiskUsage(-1)
				.addAddressSetting("#", new AddressSettings().setAutoDeleteQueues(false))
				.addAcceptorConfiguration("tcp", "tcp://127.0.0.1:" + port))
			.start();
		this.relay.forwardTo(port);
		this.template = new JmsTemplate(
				new CachingConnectionFactory(new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port)));
	}

	@Override
	List<String> properties() {
		// Or the client would learn the broker's own address, and go round the relay.
		return List.of("spring.artemis.mode=native", "spring.jms.listener.receive-timeout=50ms",
				"spring.artemis.broker-url=tcp://127.0.0.1:" + this.relay.port()
						+ "?useTopologyForLoadBalancing=false&callTimeout=2000");
	}

	@Override
	void create(String queue) {
	}

	@Override
	void send(String queue, String message) {
		this.template.convertAndSend(queue, message);
	}

}
