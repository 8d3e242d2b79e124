package io.leaderelection.autoconfigure;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

import org.springframework.scheduling.annotation.Scheduled;

/**
 * A service that hands work to a plain pool for requests, and for a timer and a loop of
 * its own. It is not nested, since a lambda names only its outermost class.
 */
record Mixed(RefusedCallTests.Service service, ExecutorService pool) {

	Future<String> byLambda() {
		return this.pool.submit(() -> this.service.work());
	}

	@Scheduled(fixedDelay = 1)
	Future<String> tick() {
		return this.pool.submit(() -> this.service.work());
	}

	@Scheduled(fixedDelay = 1)
	Future<String> tickThroughAHelper() {
		return helper();
	}

	private Future<String> helper() {
		return this.pool.submit(() -> this.service.work());
	}

	Future<String> loop() {
		Future<String> last = null;
		for (int turn = 0; turn < 3; turn++) {
			last = this.pool.submit(() -> this.service.work());
		}
		return last;
	}

}
