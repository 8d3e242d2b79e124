package io.leaderelection.compatibility.application;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Schedule;
import io.leaderelection.ShardState;
import io.leaderelection.Term;

import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * What {@link ReleasedApplication} gains with 0.3.0: retries, a keyed job, and state.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty("jobs.keyed")
class KeysAndState {

	@LeaderScheduled(name = "failing", fixedDelay = "3650d", retries = "5", retryDelay = "1h", timeout = "20m")
	void failing() {
		throw new IllegalStateException("Declined");
	}

	@Bean
	KeyedJob reports() {
		return new Reports();
	}

	@Bean
	ShardState<List<String>> carts() {
		return ShardState.of((shard, term) -> new CopyOnWriteArrayList<>(), List::clear);
	}

	static class Reports implements KeyedJob {

		@Override
		public Map<String, Schedule> schedules() {
			Schedule eachSecond = Schedule.cron("* * * * * *", ZoneOffset.UTC);
			return Map.of("steady", eachSecond, "stuck", eachSecond);
		}

		@Override
		public void run(String key, Instant due, Term term) throws InterruptedException {
			System.out.println("The " + key + " key is due at " + due + ".");
			while (key.equals("stuck") && term.shouldContinue()) {
				Thread.sleep(20);
			}
		}

	}

	@RestController
	@ConditionalOnProperty("jobs.keyed")
	static class Carts {

		private final ShardState<List<String>> carts;

		Carts(ShardState<List<String>> carts) {
			this.carts = carts;
		}

		@LeaderOnly(key = "#tenant")
		@PostMapping("/carts/{tenant}")
		List<String> add(@PathVariable String tenant) {
			this.carts.get(tenant).add(tenant);
			return this.carts.get(tenant);
		}

	}

}
