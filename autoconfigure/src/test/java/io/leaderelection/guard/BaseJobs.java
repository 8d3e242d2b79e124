package io.leaderelection.guard;

import io.leaderelection.LeaderOnly;

import org.springframework.scheduling.annotation.Scheduled;

/**
 * Base classes for beans in another package or class loader.
 */
public final class BaseJobs {

	private BaseJobs() {
	}

	public static class PackagePrivateJob {

		@LeaderOnly
		@Scheduled(fixedDelay = 1)
		void run() {
		}

	}

	public static class Reloaded extends PackagePrivateJob {

	}

	public static class Library {

		void internal() {
		}

	}

}
