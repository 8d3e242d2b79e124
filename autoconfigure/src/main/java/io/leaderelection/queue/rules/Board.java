package io.leaderelection.queue.rules;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * What all queues keep in the Lease: the keys that no longer exist, posted for an owner
 * that may never have seen them. Every later release must read this.
 * <p>
 * Each change has a serial. A key bears that of its last posting, so that an owner does
 * not take it off on the strength of a run that began before.
 */
public final class Board {

	/** Fits beside the jobs' notes and progress. */
	public static final int BYTES = 16 * 1024;

	/** For the first line, however its numbers grow. */
	private static final int HEAD_BYTES = 40;

	private static final Pattern HEAD = Pattern.compile("(\\d{1,18}) (\\d{1,18})");

	private static final Pattern POSTING = Pattern.compile("(\\d{1,18}):([-\\w.*+%]*)");

	/** By encoded name. */
	private final Map<String, Map<String, Long>> queues = new LinkedHashMap<>();

	private final long serial;

	private long askedAt;

	private int bytes = HEAD_BYTES;

	private boolean changed;

	/** Reads a board, less any part that is damaged. */
	public Board(@Nullable String stored) {
		String[] lines = Objects.requireNonNullElse(stored, "").split("\n", -1);
		Matcher head = HEAD.matcher(lines[0]);
		this.serial = (head.matches() ? Long.parseLong(head.group(1)) : 0) + 1;
		this.askedAt = head.matches() ? Long.parseLong(head.group(2)) : 0;
		for (int i = 1; i < lines.length; i++) {
			String[] words = lines[i].split(" ", -1);
			for (int j = 1; j < words.length; j++) {
				read(words[0], POSTING.matcher(words[j]));
			}
		}
	}

	private void read(String name, Matcher posting) {
		try {
			if (posting.matches()) {
				put(name, URLDecoder.decode(posting.group(2), StandardCharsets.UTF_8), Long.parseLong(posting.group(1)),
						Integer.MAX_VALUE);
			}
		}
		catch (IllegalArgumentException damaged) {
			// An edit by hand must not block the keys around it.
		}
	}

	/** Differs after each {@link #ask}. */
	public long askedAt() {
		return this.askedAt;
	}

	/** Asks every replica to post the keys that it remembers. */
	public void ask() {
		this.askedAt = this.serial;
		this.changed = true;
	}

	/** Each with the serial of its last posting. */
	public Map<String, Long> keysOf(String queue) {
		return new LinkedHashMap<>(this.queues.getOrDefault(encode(queue), Map.of()));
	}

	/**
	 * Posts a key, and says whether there was room. Half of the room is kept for those
	 * that are known to be unfinished, since most others were done long ago.
	 */
	public boolean post(String queue, String key, boolean unfinished) {
		boolean fits = put(encode(queue), key, this.serial, unfinished ? BYTES : BYTES / 2);
		this.changed |= fits;
		return fits;
	}

	/** Takes a key off, unless it has been posted again. */
	public void remove(String queue, String key, long postedAt) {
		String name = encode(queue);
		Map<String, Long> keys = this.queues.get(name);
		if (keys != null && keys.remove(key, postedAt)) {
			this.bytes -= posting(key, postedAt).length();
			this.changed = true;
			if (keys.isEmpty()) {
				this.queues.remove(name);
				this.bytes -= 1 + name.length();
			}
		}
	}

	private boolean put(String name, String key, long postedAt, int room) {
		Map<String, Long> keys = this.queues.getOrDefault(name, Map.of());
		Long former = keys.get(key);
		int growth = (keys.isEmpty() ? 1 + name.length() : 0) + posting(key, postedAt).length()
				- ((former != null) ? posting(key, former).length() : 0);
		if (growth > 0 && this.bytes + growth > room) {
			return false;
		}
		this.bytes += growth;
		this.queues.computeIfAbsent(name, (same) -> new LinkedHashMap<>()).put(key, postedAt);
		return true;
	}

	public boolean isChanged() {
		return this.changed;
	}

	/** The stored form of the changed board. */
	public String text() {
		StringBuilder text = new StringBuilder(this.serial + " " + this.askedAt);
		this.queues.forEach((name, keys) -> {
			text.append('\n').append(name);
			keys.forEach((key, postedAt) -> text.append(posting(key, postedAt)));
		});
		return text.toString();
	}

	private static String posting(String key, long postedAt) {
		return " " + postedAt + ":" + encode(key);
	}

	private static String encode(String text) {
		return URLEncoder.encode(text, StandardCharsets.UTF_8);
	}

}
