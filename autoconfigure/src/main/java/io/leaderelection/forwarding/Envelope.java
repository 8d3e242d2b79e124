package io.leaderelection.forwarding;

import java.util.ArrayList;
import java.util.List;

import io.leaderelection.forwarding.http.Headers;

/**
 * What the seal of a forwarded request says.
 *
 * @param link the number that the owner gave to the connection
 * @param serial counts the requests of that link, so that a copy is of no use
 * @param key as {@link Marks#nameOf} gives it
 * @param headers those of the client's that travel inside the seal
 */
record Envelope(String link, long serial, String key, ClientView origin, Headers headers) {

	private static final int ORIGIN_AT = 4;

	static Envelope of(List<String> fields) {
		Headers headers = new Headers();
		for (int i = ORIGIN_AT + ClientView.FIELDS; i < fields.size(); i += 2) {
			headers.add(fields.get(i), fields.get(i + 1));
		}
		return new Envelope(fields.get(1), Long.parseLong(fields.get(2)), fields.get(3),
				ClientView.of(fields.subList(ORIGIN_AT, fields.size())), headers);
	}

	List<String> fields() {
		List<String> fields = new ArrayList<>(saying(Marks.REQUEST));
		fields.add(this.key);
		fields.addAll(this.origin.fields());
		this.headers.forEach((name, value) -> {
			fields.add(name);
			fields.add(value);
		});
		return fields;
	}

	/** A message about this very request. */
	List<String> saying(String kind) {
		return List.of(kind, this.link, Long.toString(this.serial));
	}

	/** The client's headers, from those that the owner's server has received. */
	Headers restore(Headers received) {
		return new Headers().addAll(this.headers).addAll(Marks.openOf(received));
	}

}
