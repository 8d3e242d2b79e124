package io.leaderelection.election.actuate;

import java.util.Set;
import java.util.function.Predicate;

import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Which half of the {@code leaderElection} contributor a health group shows.
 */
public final class ProbeMembership {

	public static final String CONTRIBUTOR = "leaderElection";

	static final String LIVENESS = "liveness";

	static final String READINESS = "readiness";

	private final Binder binder;

	public ProbeMembership(Environment environment) {
		this.binder = Binder.get(environment);
	}

	static boolean isProbe(String group) {
		return group.equals(LIVENESS) || group.equals(READINESS);
	}

	/**
	 * A probe group has its own half and never the other, unless the user excludes it.
	 */
	Predicate<String> ofProbe(String group, Predicate<String> members) {
		String half = CONTRIBUTOR + "/" + group;
		Set<String> excluded = this.binder
			.bind("management.endpoint.health.group." + group + ".exclude", Bindable.setOf(String.class))
			.orElse(Set.of());
		boolean included = !excluded.contains(CONTRIBUTOR) && !excluded.contains(half);
		return (name) -> (name.equals(CONTRIBUTOR) || name.startsWith(CONTRIBUTOR + "/"))
				? included && (name.equals(CONTRIBUTOR) || name.equals(half)) : members.test(name);
	}

	/** Being a follower must not turn the root endpoint down. */
	static Predicate<String> ofRoot(Predicate<String> members) {
		return (name) -> !name.equals(CONTRIBUTOR + "/" + READINESS) && members.test(name);
	}

}
