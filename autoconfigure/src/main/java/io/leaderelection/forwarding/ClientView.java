package io.leaderelection.forwarding;

import java.util.List;

/**
 * What the first replica's server knew of a request, apart from its target and headers.
 *
 * @param port -1 if the URL names none
 * @param prefix what the server has put before the application's own context path
 * @param client the client's address, or empty if only a name is known
 * @param clientName the client's host name, or else its address again
 */
record ClientView(String protocol, String scheme, boolean secure, String host, int port, String prefix, String client,
		String clientName, int clientPort) {

	static final int FIELDS = 9;

	static ClientView of(List<String> fields) {
		return new ClientView(fields.get(0), fields.get(1), Boolean.parseBoolean(fields.get(2)), fields.get(3),
				Integer.parseInt(fields.get(4)), fields.get(5), fields.get(6), fields.get(7),
				Integer.parseInt(fields.get(8)));
	}

	List<String> fields() {
		return List.of(this.protocol, this.scheme, Boolean.toString(this.secure), this.host,
				Integer.toString(this.port), this.prefix, this.client, this.clientName,
				Integer.toString(this.clientPort));
	}

	int portOrUsual() {
		return (this.port >= 0) ? this.port : usualPort(this.scheme);
	}

	static int usualPort(String scheme) {
		return "https".equalsIgnoreCase(scheme) ? 443 : 80;
	}

	/** The beginning of the URL, without a port that is the usual one. */
	String root() {
		return this.scheme + "://" + this.host + ((portOrUsual() == usualPort(this.scheme)) ? "" : ":" + this.port);
	}

}
