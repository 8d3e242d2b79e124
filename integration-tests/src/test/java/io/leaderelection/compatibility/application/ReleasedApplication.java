package io.leaderelection.compatibility.application;

import java.lang.reflect.Method;
import java.util.Optional;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;

/**
 * A user's application that calls and implements every public type of 0.1.0.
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

	@Bean
	ApplicationRunner ownImplementations(TestLeadership unusedWhileElecting) {
		return (arguments) -> {
			Fake fake = new Fake();
			// This reaches the methods that later versions add, too.
			for (Class<?> type : Fake.class.getInterfaces()) {
				for (Method method : type.getMethods()) {
					if (method.getParameterCount() == 0) {
						method.invoke(fake);
					}
				}
			}
			Term granted = new LeadershipGrantedEvent(fake).term();
			LeadershipRevokedEvent revoked = new LeadershipRevokedEvent(granted, LeadershipRevokedEvent.Reason.LOST);
			System.out.println("Own types: " + new LeaderChangedEvent(fake.identity()).leader() + " "
					+ revoked.term().fencingToken() + " " + describe(revoked.reason()));
		};
	}

	private static String describe(LeadershipRevokedEvent.Reason reason) {
		return switch (reason) {
			case SHUTDOWN, STEPPED_DOWN -> "gave up";
			case LOST -> "lost";
		};
	}

	static class Job {

		@LeaderOnly
		@Scheduled(fixedDelay = 200)
		void run() {
			System.out.println("The job ran");
		}

	}

	static class Fake implements Leadership, Term, TestLeadership {

		private boolean leading = true;

		@Override
		public boolean isLeader() {
			return this.leading;
		}

		@Override
		public Optional<Term> currentTerm() {
			return this.leading ? Optional.of(this) : Optional.empty();
		}

		@Override
		public Optional<String> currentLeader() {
			return currentTerm().map((term) -> identity());
		}

		@Override
		public String identity() {
			return "fake";
		}

		@Override
		public void stepDown() {
			this.leading = false;
		}

		@Override
		public long fencingToken() {
			return 7;
		}

		@Override
		public boolean isValid() {
			return this.leading;
		}

		@Override
		public void grant() {
			this.leading = true;
		}

		@Override
		public void revoke() {
			stepDown();
		}

		@Override
		public void lose() {
			stepDown();
		}

	}

}
