package io.leaderelection.test;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.LeaderTask;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.Term;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * An application with leader work of each kind.
 */
@SpringBootApplication
class Shop {

	@Component
	static class Inbox implements SmartLifecycle {

		private final Work work;

		private volatile boolean running;

		Inbox(Work work) {
			this.work = work;
		}

		@Bean
		LeaderTask consumer() {
			return LeaderTask.of(this);
		}

		@Override
		public void start() {
			this.work.done().add("consumer");
			this.running = true;
		}

		@Override
		public void stop() {
			this.running = false;
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

	}

	@RestController
	static class Orders {

		@LeaderOnly
		@PostMapping("/orders")
		String place() {
			return "placed";
		}

	}

	@Component
	@EnableScheduling
	static class Work implements LeaderTask {

		private final Set<String> done = ConcurrentHashMap.newKeySet();

		@Override
		public void run(Term term) {
			this.done.add("task");
		}

		@EventListener
		void granted(LeadershipGrantedEvent event) {
			this.done.add("event");
		}

		@LeaderOnly
		@Scheduled(fixedDelay = 5)
		void scheduled() {
			this.done.add("scheduled");
		}

		@LeaderScheduled(fixedDelay = "100ms")
		void job() {
			this.done.add("job");
		}

		Set<String> done() {
			return this.done;
		}

	}

}
