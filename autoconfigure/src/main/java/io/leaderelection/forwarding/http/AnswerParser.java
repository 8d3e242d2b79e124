package io.leaderelection.forwarding.http;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * Reads one HTTP/1.1 answer from bytes that come in any portions.
 */
final class AnswerParser {

	private static final int MOST_BYTES_OF_HEAD = 256 << 10;

	private final boolean headOnly;

	private final StringBuilder line = new StringBuilder();

	private Part part = Part.STATUS;

	private int status;

	private Headers headers = new Headers();

	private boolean keepsAlive;

	private long remaining;

	private int bytesOfHead;

	private ByteArrayOutputStream body = new ByteArrayOutputStream(0);

	/** Takes whether the request was a HEAD. */
	AnswerParser(boolean headOnly) {
		this.headOnly = headOnly;
	}

	void read(ByteBuffer input) throws IOException {
		while (input.hasRemaining() && !isComplete()) {
			if (this.part == Part.BODY || this.part == Part.CHUNK || this.part == Part.ALL_THAT_FOLLOWS) {
				readContent(input);
			}
			else {
				readCharacter((char) Byte.toUnsignedInt(input.get()));
			}
		}
		this.keepsAlive &= !input.hasRemaining();
	}

	/** Says that no more will come. */
	void end() throws IOException {
		if (this.part != Part.ALL_THAT_FOLLOWS) {
			throw new EOFException("The connection was closed before the end of the answer");
		}
		this.part = Part.END;
	}

	private void readContent(ByteBuffer input) {
		int count = (int) Math.min(input.remaining(), this.remaining);
		this.body.write(input.array(), input.arrayOffset() + input.position(), count);
		input.position(input.position() + count);
		this.remaining -= count;
		this.bytesOfHead = 0;
		if (this.remaining == 0) {
			this.part = (this.part == Part.CHUNK) ? Part.CHUNK_END : Part.END;
		}
	}

	private void readCharacter(char next) throws IOException {
		if (++this.bytesOfHead > MOST_BYTES_OF_HEAD) {
			throw new ProtocolException("The answer's head is too long");
		}
		if (next != '\n') {
			this.line.append(next);
			return;
		}
		try {
			this.part = afterLine(this.line.toString().trim());
		}
		catch (IndexOutOfBoundsException | NumberFormatException ex) {
			throw new IOException("The answer is not HTTP", ex);
		}
		this.line.setLength(0);
	}

	private Part afterLine(String text) throws IOException {
		return switch (this.part) {
			case STATUS -> {
				this.status = Integer.parseInt(text, 9, 12, 10);
				this.keepsAlive = text.startsWith("HTTP/1.1 ");
				this.headers = new Headers();
				yield Part.HEADERS;
			}
			case HEADERS -> {
				if (text.isEmpty()) {
					yield afterHead();
				}
				int colon = text.indexOf(':');
				this.headers.add(text.substring(0, colon), text.substring(colon + 1).trim());
				yield Part.HEADERS;
			}
			case CHUNK_SIZE -> {
				this.remaining = length(text.split(";", 2)[0].trim(), 16);
				yield (this.remaining > 0) ? Part.CHUNK : Part.TRAILERS;
			}
			case CHUNK_END -> Part.CHUNK_SIZE;
			default -> text.isEmpty() ? Part.END : Part.TRAILERS;
		};
	}

	private Part afterHead() throws IOException {
		if (this.status == 101) {
			throw new ProtocolException("The handler changed the protocol, which cannot be passed on");
		}
		if (this.status < 200) {
			return Part.STATUS;
		}
		this.keepsAlive &= !this.headers.lists("Connection", "close");
		if (this.headOnly || this.status == 204 || this.status == 304) {
			return Part.END;
		}
		if (this.headers.lists("Transfer-Encoding", "chunked")) {
			return Part.CHUNK_SIZE;
		}
		String length = this.headers.first("Content-Length");
		if (length == null) {
			this.keepsAlive = false;
			this.remaining = Long.MAX_VALUE;
			return Part.ALL_THAT_FOLLOWS;
		}
		this.remaining = length(length, 10);
		return (this.remaining > 0) ? Part.BODY : Part.END;
	}

	private static long length(String digits, int radix) throws IOException {
		long length = Long.parseLong(digits, radix);
		if (length < 0) {
			throw new ProtocolException("The answer has a negative length");
		}
		return length;
	}

	boolean hasHead() {
		return this.part != Part.STATUS && this.part != Part.HEADERS;
	}

	boolean isComplete() {
		return this.part == Part.END;
	}

	boolean keepsAlive() {
		return this.keepsAlive;
	}

	int status() {
		return this.status;
	}

	Headers headers() {
		return this.headers;
	}

	int available() {
		return this.body.size();
	}

	/** What has been read of the body since the last call. */
	byte[] take() {
		byte[] piece = this.body.toByteArray();
		this.body = new ByteArrayOutputStream(0);
		return piece;
	}

	private enum Part {

		STATUS, HEADERS, BODY, ALL_THAT_FOLLOWS, CHUNK_SIZE, CHUNK, CHUNK_END, TRAILERS, END

	}

}
