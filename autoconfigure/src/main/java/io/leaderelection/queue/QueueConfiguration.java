package io.leaderelection.queue;

import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.shards.ShardsFeature;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Wires queues.
 */
@Configuration(proxyBeanMethods = false)
class QueueConfiguration {

	@Bean
	QueueFeature leaderElectionQueueFeature(ElectionHost host, ShardsFeature shards, ApplicationContext context) {
		return new QueueFeature(host.shared(Queues.class, Queues::new), shards, context);
	}

}
