package io.leaderelection.post;

import java.time.Instant;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.LeaderTask;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/**
 * An application that tells a courier of all its leader work.
 */
@SpringBootApplication
class Post {

	static final Instant NOON = Instant.parse("2031-03-04T12:00:00Z");

	@Bean
	LeaderTask opening(Courier courier) {
		return (term) -> courier.send("open");
	}

	interface Courier {

		void send(String letter);

	}

	@Component("courier")
	static class RealCourier implements Courier {

		@Override
		public void send(String letter) {
		}

	}

	@Component
	static class Round {

		private final Courier courier;

		private final String letter;

		Round(Courier courier, @Value("${post.letter:letter}") String letter) {
			this.courier = courier;
			this.letter = letter;
		}

		@LeaderScheduled(cron = "0 0 12 * * *", zone = "UTC")
		void deliver() {
			this.courier.send(this.letter);
		}

	}

}
