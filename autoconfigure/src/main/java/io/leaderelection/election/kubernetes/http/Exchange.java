package io.leaderelection.election.kubernetes.http;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been answered, whose body is yet to be read in one of two ways.
 */
final class Exchange {

	private final ByteArrayOutputStream received = new ByteArrayOutputStream();

	private volatile Consumer<byte[]> reader = this.received::writeBytes;

	private final HttpResponse<AsyncBody> response;

	/** Sends the request, and waits for the headers of its answer. */
	Exchange(HttpClient connection, HttpRequest request) throws ExecutionException, InterruptedException {
		this.response = connection.consumeBytes(request, (buffers, body) -> {
			this.reader.accept(BufferUtil.toArray(buffers));
			body.consume();
		}).get();
	}

	HttpResponse<AsyncBody> response() {
		return this.response;
	}

	String readAll() throws ExecutionException, InterruptedException {
		this.response.body().consume();
		this.response.body().done().get();
		return this.received.toString(StandardCharsets.UTF_8);
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	void stream(Consumer<byte[]> reader, Consumer<@Nullable Throwable> onEnd) {
		this.reader = reader;
		this.response.body().done().whenComplete((ignored, error) -> onEnd.accept(error));
		this.response.body().consume();
	}

}
