package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;

/**
 * A service that hands work to a plain pool. It is not nested, since a lambda names only
 * its outermost class.
 */
record Pooling(RefusedCallTests.Service service) {

	CompletableFuture<String> start() {
		RefusedCallTests.Order order = new RefusedCallTests.Order(this.service, new CompletableFuture<>());
		for (RefusedCallTests.Order each : List.of(order)) {
			ForkJoinPool.commonPool().execute(each::run);
		}
		return order.result();
	}

	Future<String> startNamed(ExecutorService pool) {
		return pool.submit(new Task(this.service));
	}

	private record Task(RefusedCallTests.Service service) implements Callable<String> {

		@Override
		public String call() {
			return this.service.work();
		}

	}

}
