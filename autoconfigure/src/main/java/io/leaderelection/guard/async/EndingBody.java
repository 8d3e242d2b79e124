package io.leaderelection.guard.async;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * A streamed body that a drain can end. An interrupt is not enough, since writing to the
 * response ignores it.
 */
final class EndingBody implements StreamingResponseBody {

	private final StreamingResponseBody body;

	private final ServedRequest served;

	private volatile boolean ended;

	EndingBody(StreamingResponseBody body, ServedRequest served) {
		this.body = body;

		this.served = served;
	}

	void end() {
		this.ended = true;
	}

	/** However it has ended, since a body that obeys its interrupt may simply return. */
	boolean mustBreak() {
		return this.ended && !this.served.isForEvents();
	}

	@Override
	public void writeTo(OutputStream response) throws IOException {

		try {
			failIfEnded();
			this.body.writeTo(new UntilEnded(response));
		}
		catch (Exception ex) {
			if (!this.ended) {
				throw ex;
			}
		}
	}

	private void failIfEnded() throws IOException {
		if (this.ended) {
			throw new IOException("The stream has been ended, because this replica no longer leads");
		}
	}

	private final class UntilEnded extends FilterOutputStream {

		UntilEnded(OutputStream response) {
			super(response);
		}

		@Override
		public void write(int value) throws IOException {
			failIfEnded();
			this.out.write(value);
		}

		@Override
		public void write(byte[] bytes, int offset, int length) throws IOException {
			failIfEnded();
			this.out.write(bytes, offset, length);
		}

	}

}
