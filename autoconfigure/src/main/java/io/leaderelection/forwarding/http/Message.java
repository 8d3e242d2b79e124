package io.leaderelection.forwarding.http;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * A request to send.
 *
 * @param headers all that it will have, the length of the body included
 */
public record Message(String method, String target, Headers headers, List<ByteBuffer> body) {

	/** With a body up to this size, the request goes out in one packet. */
	private static final int SMALL_BODY = 4096;

	/**
	 * The bytes for the connection.
	 * @throws IllegalArgumentException if some text would change the request's structure
	 */
	Queue<ByteBuffer> encode() {
		if (this.method.contains(" ") || this.target.contains(" ")) {
			throw new IllegalArgumentException("The request's method or target has a space");
		}
		StringBuilder head = new StringBuilder(512);
		addLine(head, this.method + " " + this.target + " HTTP/1.1");
		this.headers.forEach((name, value) -> addLine(head, name + ": " + value));
		byte[] bytes = head.append("\r\n").toString().getBytes(StandardCharsets.ISO_8859_1);
		int length = this.body.stream().mapToInt(ByteBuffer::remaining).sum();
		Queue<ByteBuffer> parts = new ArrayDeque<>();
		if (length <= SMALL_BODY) {
			ByteBuffer whole = ByteBuffer.allocate(bytes.length + length).put(bytes);
			this.body.forEach((block) -> whole.put(block.duplicate()));
			parts.add(whole.flip());
		}
		else {
			parts.add(ByteBuffer.wrap(bytes));
			this.body.forEach((block) -> parts.add(block.duplicate()));
		}
		return parts;
	}

	// Servers give each byte as one character, but Jetty reads a target as UTF-8.
	private static void addLine(StringBuilder head, String line) {
		if (line.indexOf('\r') >= 0 || line.indexOf('\n') >= 0) {
			throw new IllegalArgumentException("The request's head has a line break inside a line");
		}
		boolean bytes = true;
		for (int i = 0; i < line.length() && bytes; i++) {
			bytes = line.charAt(i) <= 0xFF;
		}
		head.append(bytes ? line : new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1))
			.append("\r\n");
	}

}
