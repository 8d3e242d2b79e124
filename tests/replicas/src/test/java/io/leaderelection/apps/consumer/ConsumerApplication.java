package io.leaderelection.apps.consumer;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;

import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderOnly;
import io.leaderelection.Schedule;
import io.leaderelection.Term;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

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

	@Bean
	@ConditionalOnProperty("consumer.keyed")
	KeyedJob tenants() {
		return new KeyedJob() {

			@Override
			public Map<String, Schedule> schedules() {
				return Map.of("acme", Schedule.cron("-", ZoneOffset.UTC));
			}

			@Override
			public void run(String key, Instant due, Term term) {
				System.out.println("Ran for " + key);
			}

		};
	}

	static class Job {

		@LeaderOnly
		@Scheduled(fixedDelay = 200)
		void run() {
			System.out.println("The job ran");
		}

	}

}
