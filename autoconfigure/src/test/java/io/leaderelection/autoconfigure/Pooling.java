package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;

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

}
