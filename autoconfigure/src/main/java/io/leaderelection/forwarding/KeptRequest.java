package io.leaderelection.forwarding;

import java.net.URI;
import java.util.List;

import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import io.leaderelection.forwarding.http.Message;

/**
 * A request as this replica's server gave it to the application.
 *
 * @param target the path and query as the client wrote them
 * @param door a path that reaches the application's filters, and tells nothing
 * @param origin before any filter for forwarded headers
 * @param applied the origin after those
 */
record KeptRequest(String method, String target, String door, Headers headers, ClientView origin, ClientView applied,
		Recording body) {

	/** Clients offer other upgrades unasked, such as h2c and TLS, and do without them. */
	boolean isWebSocket() {
		return this.headers.lists("Upgrade", "websocket") && this.headers.lists("Connection", "upgrade");
	}

	Envelope envelope(String link, long serial, String key) {
		Headers sealed = this.headers.only(Marks::isSealed);
		// A form that the container has parsed is written anew.
		if (sealed.first("Content-Length") != null) {
			sealed.set("Content-Length", Integer.toString(this.body.size()));
		}
		return new Envelope(link, serial, key, this.origin, sealed);
	}

	/** The request, with its body and with those headers that travel openly. */
	Message message(String host, Headers more) {
		Headers sent = new Headers().add("Host", host).addAll(Marks.openOf(this.headers)).addAll(more);
		if (this.body.size() > 0 || !List.of("GET", "HEAD").contains(this.method)) {
			sent.add("Content-Length", Integer.toString(this.body.size()));
		}
		return new Message(this.method, this.target, sent, this.body.content());
	}

	/** What the client is to get of an owner's answer. */
	Answer forClient(Answer answer, URI owner) {
		Headers headers = answer.headers().only((name) -> !Headers.isOfOneConnection(name) && !Marks.isOurs(name));
		// A servlet container completes a redirect from what it has received itself.
		String location = headers.first("Location");
		String received = owner.getScheme() + "://" + owner.getRawAuthority();
		if (location != null && (location + "/").startsWith(received + "/")) {
			headers.set("Location", this.origin.root() + location.substring(received.length()));
		}
		return answer.with(headers);
	}

}
