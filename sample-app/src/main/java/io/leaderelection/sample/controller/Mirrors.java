package io.leaderelection.sample.controller;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.leaderelection.LeaderQueue;
import io.leaderelection.Term;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

@Component
@Profile("controller")
class Mirrors {

	private static final Logger logger = LoggerFactory.getLogger(Mirrors.class);

	private final KubernetesClient client;

	private final SharedIndexInformer<ConfigMap> informer;

	Mirrors(KubernetesClient client) {
		this.client = client;
		this.informer = client.configMaps().withLabel("sample.leaderelection.io/mirror").inform();
	}

	@Bean
	LeaderQueue configMaps() {
		LeaderQueue queue = LeaderQueue.of(this.informer.getStore()::listKeys, this::reconcile);
		this.informer.addEventHandler(new OnChange<>((object) -> queue.add(Cache.metaNamespaceKeyFunc(object))));
		return queue;
	}

	private void reconcile(String key, Term term) {
		ConfigMap source = this.informer.getStore().getByKey(key);
		String name = key.substring(key.indexOf('/') + 1) + "-copy";
		if (source == null) {
			this.client.configMaps().withName(name).delete();
		}
		else {
			ConfigMapBuilder copy = new ConfigMapBuilder().withNewMetadata().withName(name).endMetadata();
			this.client.resource(copy.withData(source.getData()).build()).createOr(NonDeletingOperation::update);
		}
		logger.info("Reconciled {} with fencing token {}", key, term.fencingToken());
	}

}
