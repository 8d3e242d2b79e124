package io.leaderelection.compatibility.application;

import java.time.Instant;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Shards;
import io.leaderelection.Term;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * What {@link ReleasedApplication} gains with 0.2.0: jobs and keyed work.
 */
@Configuration(proxyBeanMethods = false)
class ShardsAndJobs {

	@LeaderScheduled(name = "daily", fixedDelay = "${jobs.daily:1d}")
	void daily() {
		System.out.println("The daily job ran");
	}

	/** Off unless a test gives it a schedule. Every handover cuts it short. */
	@LeaderScheduled(name = "endless", cron = "${jobs.endless:-}", zone = "UTC", catchUpWithin = "3650d")
	void endless(Instant due, Term term) throws InterruptedException {
		System.out.println("The endless job is due at " + due + ".");
		while (term.shouldContinue()) {
			Thread.sleep(20);
		}
	}

	@Bean
	@ConditionalOnProperty("jobs.added")
	AddedJob addedJob() {
		return new AddedJob();
	}

	@Bean
	@ConditionalOnProperty("leader-election.shards")
	Tenants tenants() {
		return new Tenants();
	}

	@Bean
	@ConditionalOnProperty("leader-election.shards")
	ApplicationRunner keyedWork(Shards shards, Tenants tenants) {
		return (arguments) -> shards.run("acme", (term) -> tenants.sync("acme"));
	}

	static class AddedJob {

		@LeaderScheduled(name = "added", fixedDelay = "1d")
		void run() {
			System.out.println("The added job ran");
		}

	}

	static class Tenants {

		@LeaderOnly(key = "#tenant")
		void sync(String tenant) {
			System.out.println("Synced " + tenant);
		}

	}

}
