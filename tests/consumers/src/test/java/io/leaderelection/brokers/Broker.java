package io.leaderelection.brokers;

import java.io.IOException;
import java.util.List;

/**
 * A real broker of this JVM's own. It starts when first used, and all tests share it.
 */
abstract class Broker {

	/** Replicas reach the broker through this. */
	final Relay relay = new Relay();

	abstract List<String> properties();

	abstract void create(String queue) throws Exception;

	abstract void send(String queue, String message) throws Exception;

	/** Makes the commit or acknowledgement of the message in progress fail. */
	void failNextAcknowledgement(String queue) throws IOException {
		this.relay.goAway();
		this.relay.comeBack();
	}

	/** Waits until the broker knows that so many messages are done. */
	void awaitAcknowledged(String queue, int count) {
	}

}
