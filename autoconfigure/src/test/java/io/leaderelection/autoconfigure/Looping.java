package io.leaderelection.autoconfigure;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;

/**
 * A service with a loop of its own. It is not nested, since a lambda names only its
 * outermost class.
 */
record Looping(RefusedCallTests.Service service) {

	Future<Integer> start() {
		return ForkJoinPool.commonPool().submit(() -> {
			int turns = 3;
			while (turns > 0) {
				this.service.work();
				turns--;
			}
			return turns;
		});
	}

}
