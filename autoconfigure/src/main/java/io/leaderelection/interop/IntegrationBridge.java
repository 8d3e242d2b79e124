package io.leaderelection.interop;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionLeadership;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.TermWork;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.integration.leader.Candidate;
import org.springframework.integration.leader.event.OnGrantedEvent;
import org.springframework.integration.leader.event.OnRevokedEvent;

/**
 * Repeats each change as Spring Integration's events, which also start and stop endpoints
 * by role, and calls {@link Candidate} beans.
 */
public final class IntegrationBridge {

	private final Election election;

	private final Leadership leadership;

	private final ApplicationEventPublisher publisher;

	private final String role;

	private volatile List<String> roles;

	public IntegrationBridge(Election election, ApplicationEventPublisher publisher, String role) {
		this.election = election;
		this.leadership = new ElectionLeadership(election);
		this.publisher = publisher;
		this.role = role;
		this.roles = List.of(role);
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
	 * Takes on the candidates' roles, and returns them as tasks, since their contract
	 * lets {@code onGranted} work until it is interrupted.
	 */
	public List<NamedTask> serve(Map<String, Supplier<Candidate>> candidates) {
		this.roles = Stream
			.concat(Stream.of(this.role), candidates.values().stream().map((candidate) -> candidate.get().getRole()))
			.distinct()
			.toList();
		return candidates.entrySet()
			.stream()
			.map((bean) -> new NamedTask(bean.getKey(), (term) -> serve(bean.getValue().get(), term)))
			.toList();
	}

	private void serve(Candidate candidate, Term term) throws InterruptedException {
		TermContext context = new TermContext(this.leadership, term, candidate.getRole());
		try {
			candidate.onGranted(context);
			// The candidate may have swallowed the interrupt.
			if (term.shouldContinue()) {
				new CountDownLatch(1).await();
			}
		}
		finally {
			// The drain's interrupt may still be on its way.
			Optional.ofNullable(this.election.work()).ifPresent(TermWork::shieldThisThread);
			candidate.onRevoked(context);
		}
	}

}
