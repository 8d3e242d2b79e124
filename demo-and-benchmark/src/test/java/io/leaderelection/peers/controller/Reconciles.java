package io.leaderelection.peers.controller;

import io.fabric8.kubernetes.api.model.ConfigMap;

/**
 * What both controllers do. Each object depends on one ConfigMap of settings, so that a
 * single write makes all of them due.
 */
public final class Reconciles {

	/**
	 * Begins a line with the name, its value, the settings' value, and the nanoseconds
	 * from the latest event to the start.
	 */
	public static final String MARK = "RECONCILED ";

	public static final String READY = "The controller is ready";

	public static final String OBJECTS = "role=object";

	public static final String SETTINGS = "role=settings";

	public static final String VALUE = "value";

	static final int THREADS = 8;

	private static final long WAIT_MILLIS = 20;

	private static volatile long eventAt;

	private Reconciles() {
	}

	static void noteEvent() {
		eventAt = System.nanoTime();
	}

	static void reconcile(long startedAt, ConfigMap object, ConfigMap settings) throws InterruptedException {
		long waited = startedAt - eventAt;
		Thread.sleep(WAIT_MILLIS);
		System.out.println(MARK + object.getMetadata().getName() + " " + object.getData().get(VALUE) + " "
				+ settings.getData().get(VALUE) + " " + waited);
	}

}
