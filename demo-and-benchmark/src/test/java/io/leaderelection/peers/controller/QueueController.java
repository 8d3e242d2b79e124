package io.leaderelection.peers.controller;

import java.util.function.Consumer;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.leaderelection.LeaderQueue;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;

/**
 * Informers and a {@link LeaderQueue}.
 */
@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
public class QueueController {

	public static void main(String[] args) throws InterruptedException {
		new SpringApplicationBuilder(QueueController.class).web(WebApplicationType.NONE).run(args);
		System.out.println(Reconciles.READY);
		Thread.sleep(Long.MAX_VALUE);
	}

	@Bean
	LeaderQueue objects() {
		KubernetesClient client = new KubernetesClientBuilder().build();
		SharedIndexInformer<ConfigMap> objects = client.configMaps().withLabelSelector(Reconciles.OBJECTS).inform();
		SharedIndexInformer<ConfigMap> settings = client.configMaps().withLabelSelector(Reconciles.SETTINGS).inform();
		LeaderQueue queue = LeaderQueue
			.of(objects.getStore()::listKeys,
					(key, term) -> Reconciles.reconcile(System.nanoTime(), objects.getStore().getByKey(key),
							settings.getStore().list().get(0)))
			.concurrency(Reconciles.THREADS);
		objects.addEventHandler(onChange((object) -> queue.add(Cache.metaNamespaceKeyFunc(object))));
		settings.addEventHandler(onChange((any) -> objects.getStore().listKeys().forEach(queue::add)));
		return queue;
	}

	private static ResourceEventHandler<ConfigMap> onChange(Consumer<ConfigMap> action) {
		return new ResourceEventHandler<>() {
			@Override
			public void onAdd(ConfigMap object) {
				action.accept(object);
			}

			@Override
			public void onUpdate(ConfigMap before, ConfigMap object) {
				Reconciles.noteEvent();
				action.accept(object);
			}

			@Override
			public void onDelete(ConfigMap object, boolean stateUnknown) {
				action.accept(object);
			}
		};
	}

}
