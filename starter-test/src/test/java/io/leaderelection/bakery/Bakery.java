package io.leaderelection.bakery;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * An application whose replicas write what they do in one book.
 */
@SpringBootApplication
class Bakery {

	static class Book {

		final List<String> lines = new CopyOnWriteArrayList<>();

		final List<Instant> batches = new CopyOnWriteArrayList<>();

		/** While it has no permit, the oven ignores its interrupt. */
		final Semaphore ovenMayStop = new Semaphore(1);

	}

	@Component
	static class Oven implements LeaderTask {

		private final Book book;

		private final Leadership leadership;

		Oven(Book book, Leadership leadership) {
			this.book = book;
			this.leadership = leadership;
		}

		@Override
		public void run(Term term) throws InterruptedException {
			note("lit");
			try {
				Thread.sleep(Long.MAX_VALUE);
			}
			finally {
				this.book.ovenMayStop.acquireUninterruptibly();
				this.book.ovenMayStop.release();
				note("cold");
			}
		}

		@EventListener
		void revoked(LeadershipRevokedEvent event) {
			note(event.reason().name());
		}

		@LeaderScheduled(cron = "0 30 2 * * *", zone = "UTC")
		void bake(Instant due) {
			this.book.batches.add(due);
		}

		private void note(String what) {
			this.book.lines.add(this.leadership.identity().split("_")[0] + " " + what);
		}

	}

	@RestController
	static class Counter {

		// A replica adds that header only for a leader that has no secret.
		@LeaderOnly
		@PostMapping(path = "/orders", headers = "!X-Forwarded-For")
		String order() {
			return "taken";
		}

	}

}
