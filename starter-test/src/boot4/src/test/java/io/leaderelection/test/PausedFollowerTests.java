package io.leaderelection.test;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * Does what Spring 7 does to a cached context between its uses.
 */
class PausedFollowerTests extends FollowerTests {

	@Override
	void pause(ConfigurableApplicationContext context) {
		context.pause();
	}

	@Override
	void restart(ConfigurableApplicationContext context) {
		context.restart();
	}

}
