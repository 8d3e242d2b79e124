package io.leaderelection.recipes;

interface Broker {

	/** Returns once the message is confirmed. */
	void send(String payload);

}
