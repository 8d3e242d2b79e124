package io.leaderelection.forwarding;

import java.net.URI;
import java.util.Objects;
import java.util.UUID;

import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import io.leaderelection.forwarding.http.Message;

/**
 * A request for an owner that has no secret, in the form that 0.3.0 understands.
 *
 * @param mark what its refusal repeats
 */
record Unsealed(Message message, String mark) {

	/** Keeps 0.3.0 from passing the request on. */
	static final String FORWARDED = "Leader-Election-Forwarded";

	private static final String REFUSED = "Leader-Election-Refused";

	// The owner trusts this replica more than it would the client, so no claim passes
	// unchecked. It cannot say whether a request has arrived, so no connection is reused.
	static Unsealed of(KeptRequest request, URI owner) {
		String mark = UUID.randomUUID().toString();
		ClientView origin = request.applied();
		Headers more = request.headers()
			.only("X-Forwarded-Prefix"::equalsIgnoreCase)
			.add("X-Forwarded-Proto", origin.scheme())
			.add("X-Forwarded-Host", origin.host())
			.add("X-Forwarded-Port", Integer.toString(origin.portOrUsual()))
			.add("X-Forwarded-For", origin.client().isEmpty() ? origin.clientName() : origin.client())
			.add("Connection", "close")
			.add(FORWARDED, mark);
		return new Unsealed(request
			.message(Objects.requireNonNullElse(request.headers().first("Host"), owner.getRawAuthority()), more), mark);
	}

	boolean isRefusedBy(Answer answer) {
		return answer.status() == 503 && this.mark.equals(answer.headers().first(REFUSED));
	}

}
