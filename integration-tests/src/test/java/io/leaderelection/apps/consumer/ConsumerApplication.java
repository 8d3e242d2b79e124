package io.leaderelection.apps.consumer;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import io.leaderelection.LeaderOnly;

/**
 * A user's application, built outside this project on each Boot generation.
 */
@SpringBootApplication
@EnableScheduling
public class ConsumerApplication {

	public static void main(String[] args) {
		SpringApplication.run(ConsumerApplication.class, args);
	}

	@Bean
	Job job() {
		return new Job();
	}

	@Bean
	ApplicationListener<ApplicationEvent> eventPrinter() {
		return (event) -> System.out.println("Heard " + event.getClass().getSimpleName());
	}

	static class Job {

		@LeaderOnly
		@Scheduled(fixedDelay = 200)
		void run() {
			System.out.println("The job ran");
		}

	}

}
