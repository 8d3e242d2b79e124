package io.leaderelection.interop;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.integration.leader.Candidate;
import org.springframework.integration.leader.event.OnGrantedEvent;
import org.springframework.integration.leader.event.OnRevokedEvent;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;

/**
 * Repeats each change as Spring Integration's events, which also start and stop endpoints
 * by role, and calls {@link Candidate} beans.
 */
public final class IntegrationBridge {

	private final Leadership leadership;

	private final ApplicationEventPublisher publisher;

	private final List<Candidate> candidates;

	private final Set<String> roles = new LinkedHashSet<>();

	public IntegrationBridge(Leadership leadership, ApplicationEventPublisher publisher, String role,
			List<Candidate> candidates) {
		this.leadership = leadership;
		this.publisher = publisher;
		this.candidates = candidates;
		this.roles.add(role);
		candidates.forEach((candidate) -> this.roles.add(candidate.getRole()));
	}

	@EventListener
	public void granted(LeadershipGrantedEvent event) {
		this.roles.forEach((role) -> this.publisher
			.publishEvent(new OnGrantedEvent(this, new TermContext(this.leadership, event.term(), role), role)));
	}

	@EventListener
	public void revoked(LeadershipRevokedEvent event) {
		this.roles.forEach((role) -> this.publisher
			.publishEvent(new OnRevokedEvent(this, new TermContext(this.leadership, event.term(), role), role)));
	}

	/**
	 * The candidates as tasks, since their contract lets {@code onGranted} work until it
	 * is interrupted.
	 */
	public List<LeaderTask> tasks() {
		return this.candidates.stream().<LeaderTask>map((candidate) -> (term) -> serve(candidate, term)).toList();
	}

	private void serve(Candidate candidate, Term term) throws InterruptedException {
		TermContext context = new TermContext(this.leadership, term, candidate.getRole());
		try {
			candidate.onGranted(context);
			// The candidate may have swallowed the interrupt.
			if (context.isLeader()) {
				new CountDownLatch(1).await();
			}
		}
		finally {
			Thread.interrupted();
			candidate.onRevoked(context);
		}
	}

}
