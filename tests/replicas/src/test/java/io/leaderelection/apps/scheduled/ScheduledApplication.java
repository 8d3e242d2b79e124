package io.leaderelection.apps.scheduled;

import java.time.Instant;

import io.leaderelection.LeaderScheduled;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/**
 * A user's application with a job that takes a second in every ten, and one that runs
 * only when it is told to.
 */
@SpringBootApplication
public class ScheduledApplication {

	public static void main(String[] args) {
		SpringApplication.run(ScheduledApplication.class, args);
	}

	@LeaderScheduled(name = "report", cron = "*/10 * * * * *", zone = "UTC")
	void report(Instant due) throws InterruptedException {
		Instant started = Instant.now();
		System.out.println("Started " + due);
		Thread.sleep(1000);
		System.out.println("Finished " + due + " " + started);
	}

	@LeaderScheduled(name = "ad.hoc", fixedRate = "3650d", initialDelay = "3650d")
	void adHoc(Instant due) {
		System.out.println("Ordered " + due);
	}

}
