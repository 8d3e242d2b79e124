package io.leaderelection.brokers;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import org.apache.qpid.server.SystemLauncher;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.amqp.RabbitAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.test.util.TestSocketUtils;

/**
 * Spring's RabbitMQ listeners, against Qpid, which speaks the same protocol in this JVM.
 */
class RabbitTests extends ListenerContract {

	private static final int PORT = TestSocketUtils.findAvailableTcpPort();

	private static final SystemLauncher broker = new SystemLauncher();

	@BeforeAll
	static void startBroker(@TempDir Path work) throws Exception {
		broker.startup(Map.of("type", "Memory", "initialConfigurationLocation",
				RabbitTests.class.getResource("/qpid.json").toExternalForm(), "context",
				Map.of("test.port", PORT, "qpid.work_dir", work.toString())));
	}

	@AfterAll
	static void stopBroker() {
		broker.shutdown();
	}

	@Override
	Class<? extends WithJournal> application() {
		return Application.class;
	}

	@Override
	List<String> properties() {
		return List.of("spring.rabbitmq.host=127.0.0.1", "spring.rabbitmq.port=" + PORT);
	}

	@Override
	void send(ApplicationContext replica, String message) {
		replica.getBean(RabbitTemplate.class).convertAndSend(this.queue, message);
	}

	@Override
	RabbitListenerEndpointRegistry registry(ApplicationContext replica) {
		return replica.getBean(RabbitListenerEndpointRegistry.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String id) {
		return registry(replica).getListenerContainer(id);
	}

	@ImportAutoConfiguration(RabbitAutoConfiguration.class)
	static class Application extends WithJournal {

		@RabbitListener(id = "orders", queues = "${queue}")
		void orders(String message) {
			handle(message);
		}

		@RabbitListener(id = "audit", queues = "audit")
		void audit(String message) {
		}

		@Bean
		static Queue ordersQueue(@Value("${queue}") String name) {
			return new Queue(name);
		}

		@Bean
		static Queue auditQueue() {
			return new Queue("audit");
		}

		@Bean
		static ContainerCustomizer<SimpleMessageListenerContainer> impatient() {
			return (container) -> {
				container.setShutdownTimeout(100);
				container.setReceiveTimeout(50);
			};
		}

	}

}
