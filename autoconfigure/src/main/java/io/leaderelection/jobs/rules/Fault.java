package io.leaderelection.jobs.rules;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.time.Instant;

/**
 * A job's latest error. Every renewal carries it, so a long text is cut.
 */
public record Fault(Instant at, String text) {

	private static final int MOST_BYTES = 200;

	public Fault {
		// The encoder stops before a character that does not fit whole.
		ByteBuffer kept = ByteBuffer.allocate(MOST_BYTES);
		StandardCharsets.UTF_8.newEncoder()
			.onMalformedInput(CodingErrorAction.REPLACE)
			.encode(CharBuffer.wrap(text), kept, true);
		text = StandardCharsets.UTF_8.decode(kept.flip()).toString();
	}

}
