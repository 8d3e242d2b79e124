package io.leaderelection.jobs;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobRules;
import org.jspecify.annotations.Nullable;

/**
 * One schedule of a method that has passed its checks.
 */
record ScheduledMethod(String name, JobRules rules, @Nullable Duration timeout, BeanMethod code) {

	/** Refuses methods that cannot share one Lease. */
	static void checkTogether(List<ScheduledMethod> methods) {
		Map<String, ScheduledMethod> byName = new HashMap<>();
		for (ScheduledMethod method : methods) {
			ScheduledMethod namesake = byName.put(method.name(), method);
			if (namesake != null) {
				throw method.code()
					.refuse("the name '" + method.name() + "' is taken by " + namesake.code(),
							"Give each job a name of its own.");
			}
			if (byName.size() > JobNotes.MOST_JOBS) {
				throw method.code()
					.refuse("an election has room for " + JobNotes.MOST_JOBS + " jobs, and this one has "
							+ methods.size(), "Let one job do the work of several.");
			}
		}
	}

}
