package io.leaderelection.jobs;

import java.lang.reflect.Method;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.rules.CatchUp;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.Timetable;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.StringUtils;
import org.springframework.util.StringValueResolver;

/**
 * Reads the attributes of one {@link LeaderScheduled}.
 */
final class Declaration {

	private static final Duration SHORTEST = Duration.ofMillis(1);

	private static final Duration LONGEST = Duration.ofDays(3650);

	private final String bean;

	private final Method method;

	private final LeaderScheduled annotation;

	private final String defaultName;

	private final StringValueResolver placeholders;

	private Declaration(String bean, Method method, LeaderScheduled annotation, int position,
			StringValueResolver placeholders) {
		this.bean = bean;
		this.method = method;
		this.annotation = annotation;
		this.defaultName = bean + "." + method.getName() + ((position > 1) ? "." + position : "");
		this.placeholders = placeholders;
	}

	static List<Declaration> allOn(String bean, Method method, StringValueResolver placeholders) {
		List<LeaderScheduled> annotations = annotationsOn(method);
		return IntStream.range(0, annotations.size())
			.mapToObj((i) -> new Declaration(bean, method, annotations.get(i), i + 1, placeholders))
			.toList();
	}

	/** Those of an overriding method replace those that it would inherit. */
	static List<LeaderScheduled> annotationsOn(Method method) {
		return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
			.stream(LeaderScheduled.class)
			.filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
			.map(MergedAnnotation::synthesize)
			.toList();
	}

	String name() {
		String given = resolve("name", this.annotation.name());
		String name = given.isEmpty() ? this.defaultName : given;
		if (name.length() > JobNotes.LONGEST_NAME || !LogText.of(name).equals(name)) {
			throw refuse("its name is '" + name + "'",
					"Set a name of at most " + JobNotes.LONGEST_NAME + " characters, on one line.");
		}
		return name;
	}

	/** Empty if the job is turned off. */
	Optional<JobRules> rules() {
		Map<String, String> given = new TreeMap<>(Map.of("cron", this.annotation.cron(), "fixedDelay",
				this.annotation.fixedDelay(), "fixedRate", this.annotation.fixedRate()));
		given.replaceAll(this::resolve);
		given.values().removeIf(String::isEmpty);
		if (given.size() != 1) {
			throw refuse("it has " + (given.isEmpty() ? "no schedule" : String.join(" and ", given.keySet())),
					"Set exactly one of cron, fixedDelay and fixedRate.");
		}
		String kind = given.keySet().iterator().next();
		String text = given.values().iterator().next();
		return text.equals(Scheduled.CRON_DISABLED) ? Optional.empty() : Optional
			.of(new JobRules(kind.equals("cron") ? calendar(text) : interval(kind, text), retries(), catchUp(kind)));
	}

	private CatchUp catchUp(String kind) {
		String text = resolve("catchUp", this.annotation.catchUp());
		if (text.isEmpty() || text.equalsIgnoreCase("once")) {
			return CatchUp.ONCE;
		}
		if (!text.equalsIgnoreCase("each")) {
			throw refuse("catchUp is '" + text + "'", "Give once or each.");
		}
		if (kind.equals("fixedDelay")) {
			throw refuse("a fixedDelay misses no due times for catchUp to make up",
					"Remove that attribute, or use cron or fixedRate.");
		}
		return CatchUp.EACH;
	}

	private Timetable calendar(String cron) {
		if (!resolve("initialDelay", this.annotation.initialDelay()).isEmpty()) {
			throw refuse("a cron has no first run for initialDelay to put off", "Remove that attribute.");
		}
		return new Timetable.Calendar(times(cron, zone(resolve("zone", this.annotation.zone()))),
				optional("catchUpWithin", this.annotation.catchUpWithin(), Duration.ZERO).orElse(null));
	}

	private Timetable interval(String kind, String text) {
		boolean zoned = !resolve("zone", this.annotation.zone()).isEmpty();
		if (zoned || !resolve("catchUpWithin", this.annotation.catchUpWithin()).isEmpty()) {
			throw refuse("a " + kind + " has no time of day for " + (zoned ? "zone" : "catchUpWithin") + " to apply to",
					"Remove that attribute, or use cron.");
		}
		Duration length = duration(kind, text, SHORTEST);
		Duration initialDelay = optional("initialDelay", this.annotation.initialDelay(), Duration.ZERO)
			.orElse(Duration.ZERO);
		return kind.equals("fixedRate") ? new Timetable.FixedRate(length, initialDelay)
				: new Timetable.FixedDelay(length, initialDelay);
	}

	private Retries retries() {
		String count = resolve("retries", this.annotation.retries());
		if (!count.matches("[0-9]{0,6}")) {
			throw refuse("retries is '" + count + "'", "Give a whole number from 0 to 999999.");
		}
		return new Retries(count.isEmpty() ? 0 : Integer.parseInt(count),
				optional("retryDelay", this.annotation.retryDelay(), SHORTEST).orElse(Retries.NONE.firstDelay()));
	}

	@Nullable Duration timeout() {
		return optional("timeout", this.annotation.timeout(), SHORTEST).orElse(null);
	}

	private CronTimes times(String cron, ZoneId zone) {
		CronTimes times;
		try {
			times = new CronTimes(cron, zone);
		}
		catch (IllegalArgumentException ex) {
			throw refuse("cron is '" + cron + "': " + ex.getMessage(),
					"Give second, minute, hour, day, month and weekday, as in \"0 30 2 * * *\".");
		}
		if (!times.isEverDue()) {
			throw refuse("cron is '" + cron + "', which is never due",
					"Give a date that exists, or \"-\" to turn the job off.");
		}
		return times;
	}

	private ZoneId zone(String zone) {
		try {
			return zone.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(zone);
		}
		catch (DateTimeException ex) {
			return zoneAsScheduledReadsIt(zone);
		}
	}

	private ZoneId zoneAsScheduledReadsIt(String zone) {
		try {
			return StringUtils.parseTimeZoneString(zone).toZoneId();
		}
		catch (IllegalArgumentException | DateTimeException ex) {
			throw refuse("zone is '" + zone + "'", "Give a time zone such as UTC or Europe/Paris.");
		}
	}

	private Optional<Duration> optional(String attribute, String unresolved, Duration least) {
		String text = resolve(attribute, unresolved);
		return text.isEmpty() ? Optional.empty() : Optional.of(duration(attribute, text, least));
	}

	private Duration duration(String attribute, String text, Duration least) {
		try {
			Duration duration = DurationStyle.detectAndParse(text);
			if (duration.compareTo(least) >= 0 && duration.compareTo(LONGEST) <= 0) {
				return duration;
			}
		}
		catch (IllegalArgumentException ex) {
			throw refuse(attribute + " is '" + text + "'", "Give a duration such as 30s, 2h or PT1H30M.");
		}
		throw refuse(attribute + " is '" + text + "'",
				"Give a duration from " + least.toMillis() + "ms to " + LONGEST.toDays() + "d.");
	}

	private String resolve(String attribute, String text) {
		try {
			return Objects.requireNonNullElse(this.placeholders.resolveStringValue(text), "").strip();
		}
		catch (RuntimeException ex) {
			throw refuse(attribute + " is '" + text + "': " + ex.getMessage(),
					"Set that property, or give the placeholder a default.");
		}
	}

	private UnschedulableMethodException refuse(String reason, String remedy) {
		return new UnschedulableMethodException(this.bean, this.method, reason, remedy);
	}

}
