package io.leaderelection.election.driver;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

import io.leaderelection.Candidacy;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.Option;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Combines the setting, the application's wish and the pod's label, each of which can
 * keep a replica out, and tells the rules. The wish outlasts a restart of the election.
 */
public final class ElectionCandidacy implements Candidacy {

	private static final Logger logger = LoggerFactory.getLogger(ElectionCandidacy.class);

	private static final String NEVER = "leader-election.candidate is false";

	private static final String WITHDRAWN = "it was told to withdraw";

	private static final String LABEL_UNKNOWN = "its pod's labels are not yet known";

	private boolean neverStands;

	private boolean withdrawn;

	private @Nullable String labelObjection;

	private @Nullable ElectionDriver driver;

	ElectionCandidacy(ElectionSettings beforeStart) {
		configure(beforeStart);
	}

	private void configure(ElectionSettings settings) {
		this.neverStands = settings.has(Option.NEVER_STANDS);
		this.labelObjection = settings.has(Option.NEEDS_LABEL) ? LABEL_UNKNOWN : null;
	}

	/** Comes before the driver's first step. */
	synchronized void serve(ElectionDriver next) {
		this.driver = next;
		configure(next.setup().settings());
		if (this.withdrawn) {
			next.tell(new Input.Withdraw(WITHDRAWN));
		}
	}

	@Override
	public boolean isCandidate() {
		return objection().isEmpty();
	}

	/** Why this replica is no candidate. */
	public synchronized Optional<String> objection() {
		if (this.neverStands) {
			return Optional.of(NEVER);
		}
		return Optional.ofNullable(this.withdrawn ? WITHDRAWN : this.labelObjection);
	}

	@Override
	public void withdraw() {
		change(() -> this.withdrawn = true);
	}

	@Override
	public void stand() {
		change(() -> {
			if (this.neverStands) {
				throw new IllegalStateException(NEVER + ", so this replica can never stand. "
						+ "To stay out only at first, remove that setting and call Candidacy.withdraw() in a bean's constructor");
			}
			this.withdrawn = false;
		});
	}

	/**
	 * Takes what the pod's labels say.
	 * @param objection {@code null} if the pod has the label
	 */
	public void seeLabel(@Nullable String objection) {
		change(() -> this.labelObjection = objection);
	}

	private void change(Runnable action) {
		Optional<String> after;
		synchronized (this) {
			Optional<String> before = objection();
			action.run();
			after = objection();
			if (after.equals(before)) {
				return;
			}
			if (this.driver != null) {
				tell(this.driver, after);
			}
		}
		logger.info(after.map((reason) -> "This replica is no candidate, because " + reason)
			.orElse("This replica is a candidate"));
	}

	private static void tell(ElectionDriver driver, Optional<String> objection) {
		driver.tell(objection.<Input.Finding>map(Input.Withdraw::new).orElseGet(Input.Stand::new));
		if (objection.isPresent()) {
			// The rules revoke these terms in their next step, which may be late.
			driver.allScopes()
				.stream()
				.map(Scope::work)
				.filter(Objects::nonNull)
				.forEach((work) -> work.term().beginDrain());
		}
	}

	/**
	 * Begins a term. One that the rules granted before they heard of a withdrawal admits
	 * no work.
	 */
	public synchronized TermWork begin(LeaseTerm term, Supplier<TermWork> grant) {
		if (!isCandidate()) {
			term.beginDrain();
		}
		return grant.get();
	}

}
