package io.leaderelection.election.kubernetes.http;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.fabric8.kubernetes.client.http.AsyncBody;

/**
 * A body that has arrived. It is handed over on the thread that asks for it, which may
 * then go on to another blocking request, as fabric8's OpenID Connect refresh does.
 */
final class WholeBody implements AsyncBody {

	private final ByteBuffer bytes;

	private final AsyncBody.Consumer<List<ByteBuffer>> consumer;

	private final CompletableFuture<Void> done = new CompletableFuture<>();

	private boolean handedOver;

	WholeBody(byte[] bytes, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
		this.bytes = ByteBuffer.wrap(bytes);
		this.consumer = consumer;
	}

	@Override
	public void consume() {
		if (this.handedOver) {
			return;
		}
		this.handedOver = true;
		try {
			this.consumer.consume(List.of(this.bytes), this);
			this.done.complete(null);
		}
		catch (Exception ex) {
			this.done.completeExceptionally(ex);
		}
	}

	@Override
	public CompletableFuture<Void> done() {
		return this.done;
	}

	@Override
	public void cancel() {
		this.done.cancel(false);
	}

}
