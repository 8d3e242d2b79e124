package io.leaderelection.election.kubernetes;

import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;

/**
 * Reads a Lease as if jobs' errors had been stored without their messages. Every write
 * starts from what was read, so the next one clears them, whichever jobs still exist.
 * <p>
 * It knows the jobs' {@code error} field, since it must also clear Leases that no job
 * here reads. That field is part of a stored format, and so never changes.
 */
final class WithoutErrorMessages implements StoredForm {

	private static final List<String> PROGRESS = List.of(NotesFormat.ANNOTATION, LeaseFormat.SWEEPS);

	/** The value is URL-encoded, so it has none of the characters that end it. */
	private static final Pattern ERROR = Pattern.compile("(?<= error=)[^ ;\"]+");

	/** The rules' own words for a death, or the class that follows a job's key. */
	private static final Pattern HARMLESS = Pattern
		.compile("(?:Key\\+%27.*?%27%3A\\+)?+(The\\+replica\\+died\\+or\\+lost[\\w+]+%2C\\+\\d+\\+of\\+\\d+\\+times$"
				+ "|(?:[a-z_]\\w*\\.)*[A-Z](?:\\w|%24)*(?=$|%3A|%28|%7B|%5B))");

	private final StoredForm plain;

	private volatile JsonNode written = MissingNode.getInstance();

	WithoutErrorMessages(StoredForm plain) {
		this.plain = plain;
	}

	@Override
	public LeaseRecord decode(JsonNode lease) {
		return this.plain.decode(cleared(lease));
	}

	/** The same object, if it has no message. */
	JsonNode cleared(JsonNode lease) {
		JsonNode cleared = lease;
		for (String annotation : PROGRESS) {
			String text = annotations(lease).path(annotation).asText();
			// A job waits until it reads back just what it wrote.
			if (!text.equals(this.written.path(annotation).asText())) {
				String kept = ERROR.matcher(text).replaceAll((error) -> harmlessPartOf(error.group()));
				if (!kept.equals(text)) {
					cleared = cleared.deepCopy();
					((ObjectNode) annotations(cleared)).put(annotation, kept);
				}
			}
		}
		return cleared;
	}

	private static String harmlessPartOf(String error) {
		Matcher harmless = HARMLESS.matcher(error);
		return harmless.lookingAt() ? harmless.group(1) : Throwable.class.getName();
	}

	@Override
	public ObjectNode encode(Request request, Instant now) {
		ObjectNode lease = this.plain.encode(request, now);
		this.written = annotations(lease);
		return lease;
	}

	private static JsonNode annotations(JsonNode lease) {
		return lease.at("/metadata/annotations");
	}

}
