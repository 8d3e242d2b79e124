package io.leaderelection.peers.controller;

import java.util.List;
import java.util.stream.Collectors;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Java Operator SDK, with its own election at its defaults.
 */
public final class OperatorPeer implements Reconciler<ConfigMap> {

	private volatile InformerEventSource<ConfigMap, ConfigMap> settings;

	public static void main(String[] args) throws InterruptedException {
		((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
			.setLevel(ch.qos.logback.classic.Level.INFO);
		Operator operator = new Operator((settings) -> settings.withConcurrentReconciliationThreads(Reconciles.THREADS)
			.withLeaderElectionConfiguration(
					LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration("operator").build()));
		operator.register(new OperatorPeer(),
				(controller) -> controller.watchingOnlyCurrentNamespace()
					.withLabelSelector(Reconciles.OBJECTS)
					.withOnUpdateFilter((object, before) -> {
						Reconciles.noteEvent();
						return true;
					}));
		operator.start();
		System.out.println(Reconciles.READY);
		Thread.sleep(Long.MAX_VALUE);
	}

	@Override
	public List<EventSource<?, ConfigMap>> prepareEventSources(EventSourceContext<ConfigMap> context) {
		this.settings = new InformerEventSource<>(
				InformerEventSourceConfiguration.from(ConfigMap.class, ConfigMap.class)
					.withNamespacesInheritedFromController()
					.withLabelSelector(Reconciles.SETTINGS)
					.withSecondaryToPrimaryMapper((any) -> context.getPrimaryCache().keys().collect(Collectors.toSet()))
					.build(),
				context);
		return List.of(this.settings);
	}

	@Override
	public UpdateControl<ConfigMap> reconcile(ConfigMap object, Context<ConfigMap> context) throws Exception {
		Reconciles.reconcile(System.nanoTime(), object, this.settings.list().findAny().orElseThrow());
		return UpdateControl.noUpdate();
	}

}
