package io.leaderelection.recorder;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderTask;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.Term;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Added to an application from outside: leader work that calls {@code System.exit}.
 */
@EnableScheduling
public class Quitter implements LeaderTask {

	private final String quitter;

	public Quitter(@Value("${recorder.quitter}") String quitter) {
		this.quitter = quitter;
	}

	@Override
	public void run(Term term) {
		quitIf("task");
	}

	@EventListener(LeadershipGrantedEvent.class)
	public void granted() {
		quitIf("listener");
	}

	@LeaderOnly
	@Scheduled(fixedDelay = 100)
	public void job() {
		quitIf("job");
	}

	private void quitIf(String caller) {
		if (this.quitter.equals(caller)) {
			System.exit(7);
		}
	}

}
