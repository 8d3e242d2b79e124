package io.leaderelection.election.kubernetes.http;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

import io.fabric8.kubernetes.client.http.AsyncBody;

/**
 * A body that is handed over as it arrives, on the JDK client's selector thread.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class StreamedBody implements AsyncBody, Flow.Subscriber<List<ByteBuffer>> {

	private final AsyncBody.Consumer<List<ByteBuffer>> consumer;

	private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

	private final CompletableFuture<Void> done = new CompletableFuture<>();

	StreamedBody(Flow.Publisher<List<ByteBuffer>> source, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
		this.consumer = consumer;
		source.subscribe(this);
	}

	@Override
	public void onSubscribe(Flow.Subscription subscription) {
		this.subscription.complete(subscription);
	}

	@Override
	public void onNext(List<ByteBuffer> buffers) {
		try {
			this.consumer.consume(buffers, this);
		}
		catch (Exception ex) {
			onError(ex);
			cancel();
		}
	}

	@Override
	public void onError(Throwable error) {
		this.done.completeExceptionally(error);
	}

	@Override
	public void onComplete() {
		this.done.complete(null);
	}

	@Override
	public void consume() {
		this.subscription.thenAccept((open) -> open.request(1));
	}

	@Override
	public CompletableFuture<Void> done() {
		return this.done;
	}

	@Override
	public void cancel() {
		this.subscription.thenAccept(Flow.Subscription::cancel);
		this.done.cancel(false);
	}

}
