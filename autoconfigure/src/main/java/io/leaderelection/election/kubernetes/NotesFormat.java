package io.leaderelection.election.kubernetes;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.kubernetes.http.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored form of the leaders' notes: a JSON object of strings in one annotation.
 * Every later release must read what this writes.
 */
final class NotesFormat {

	static final String ANNOTATION = "leaderelection.io/notes";

	/** The API server's limit on the keys and values of all annotations together. */
	private static final int MOST_BYTES = 256 * 1024;

	private static final Logger logger = LoggerFactory.getLogger(NotesFormat.class);

	private final String annotation;

	private final int mostBytes;

	private final AtomicBoolean unreadable = new AtomicBoolean();

	private final AtomicBoolean full = new AtomicBoolean();

	NotesFormat() {
		this(ANNOTATION, MOST_BYTES);
	}

	NotesFormat(String annotation, int mostBytes) {
		this.annotation = annotation;
		this.mostBytes = mostBytes;
	}

	Map<String, String> decode(JsonNode annotations) {
		if (!annotations.has(this.annotation)) {
			return Map.of();
		}
		JsonNode stored = Json.parse(annotations.path(this.annotation).asText());
		if (begins(this.unreadable, !stored.isObject())) {
			logger.warn("The Lease's annotation {} is not a JSON object, and is ignored", this.annotation);
		}
		Map<String, String> notes = new HashMap<>();
		for (Map.Entry<String, JsonNode> note : stored.properties()) {
			notes.put(note.getKey(), note.getValue().asText());
		}
		return Map.copyOf(notes);
	}

	/**
	 * Comes last, because notes get only the room that is left: the write must not fail.
	 */
	void encode(Map<String, String> notes, ObjectNode annotations) {
		JsonNode former = annotations.remove(this.annotation);
		if (former == null && notes.isEmpty()) {
			return;
		}
		int room = MOST_BYTES - bytes(this.annotation);
		for (Map.Entry<String, JsonNode> other : annotations.properties()) {
			room -= bytes(other.getKey()) + bytes(other.getValue().asText());
		}
		ObjectNode encoded = annotations.objectNode();
		new TreeMap<>(notes).forEach(encoded::put);
		String text = (notes.isEmpty() && former != null) ? former.asText() : encoded.toString();
		boolean fits = bytes(text) <= Math.min(room, this.mostBytes);
		if (fits) {
			annotations.put(this.annotation, text);
		}
		else if (former != null && bytes(former.asText()) <= room) {
			annotations.set(this.annotation, former);
		}
		if (begins(this.full, !fits)) {
			logger.warn(
					"The Lease's annotations are full, so {} is not kept up to date. Remove other annotations from the Lease",
					this.annotation);
		}
	}

	private static boolean begins(AtomicBoolean trouble, boolean present) {
		return !trouble.getAndSet(present) && present;
	}

	private static int bytes(String text) {
		return text.getBytes(StandardCharsets.UTF_8).length;
	}

}
