package io.leaderelection.transport;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.http.WebSocket;
import org.jspecify.annotations.Nullable;

import io.leaderelection.election.LeaseStore;

/**
 * Turns the frames of a watch's WebSocket into events.
 */
final class WatchSocket implements WebSocket.Listener, LeaseStore.Watch {

	private final ApiClient api;

	private final WatchListener listener;

	private final AtomicBoolean closed = new AtomicBoolean();

	private volatile @Nullable WebSocket socket;

	WatchSocket(ApiClient api, WatchListener listener) {
		this.api = api;
		this.listener = listener;
	}

	@Override
	public void onOpen(WebSocket socket) {
		this.socket = socket;
		if (this.closed.get()) {
			close();
		}
	}

	@Override
	public void onMessage(WebSocket socket, String text) {
		try {
			JsonNode event = this.api.parse(text);
			String type = event.path("type").asText();
			if (type.equals("ERROR")) {
				throw new ApiException("The watch ended: " + event.at("/object/message").asText());
			}
			if (!this.closed.get() && !type.equals("BOOKMARK")) {
				this.listener.changed(event.path("object"), type.equals("DELETED"));
			}
		}
		catch (ApiException ex) {
			end(ex);
			close();
		}
		socket.request();
	}

	@Override
	public void onMessage(WebSocket socket, ByteBuffer bytes) {
		onMessage(socket, StandardCharsets.UTF_8.decode(bytes).toString());
	}

	@Override
	public void onClose(WebSocket socket, int code, String reason) {
		end(new ApiException("The watch was closed"));
	}

	@Override
	public void onError(WebSocket socket, Throwable error) {
		end(new ApiException("The watch broke: " + error));
	}

	private void end(ApiException cause) {
		if (this.closed.compareAndSet(false, true)) {
			this.listener.ended(cause);
		}
	}

	@Override
	public void close() {
		this.closed.set(true);
		WebSocket open = this.socket;
		if (open != null) {
			open.sendClose(1000, null);
		}
	}

}
