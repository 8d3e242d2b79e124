package io.leaderelection.compatibility.application;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * A user's application with the work that every release can do.
 */
@SpringBootApplication
@EnableScheduling
public class ReleasedApplication {

	public static void main(String[] args) {
		SpringApplication.run(ReleasedApplication.class, args);
	}

	@Bean
	Job job() {
		return new Job();
	}

	@Bean
	LeaderTask task(Leadership leadership) {
		return (term) -> {
			if (term.isValid() && leadership.currentTerm().orElse(term).fencingToken() == term.fencingToken()) {
				System.out.println("The task ran");
			}
		};
	}

	@EventListener
	void changed(LeaderChangedEvent event) {
		System.out.println("Told of the leader " + event.leader());
	}

	static class Job {

		@LeaderOnly
		@Scheduled(fixedDelay = 200)
		void run() {
			System.out.println("The job ran");
		}

	}

}
