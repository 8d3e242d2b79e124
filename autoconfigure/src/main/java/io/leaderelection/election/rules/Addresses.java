package io.leaderelection.election.rules;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/**
 * What counts as a replica's address, in a setting and in the Lease alike.
 */
public final class Addresses {

	public static final int MAX_LENGTH = 1000;

	private Addresses() {
	}

	/** A URI with a scheme and a host and no credentials, or else empty. */
	public static Optional<URI> parse(String text) {
		try {
			return Optional.of(new URI(text))
				.filter((uri) -> text.length() <= MAX_LENGTH && uri.isAbsolute() && uri.getHost() != null
						&& uri.getRawUserInfo() == null && uri.getPort() <= 65_535);
		}
		catch (URISyntaxException ex) {
			return Optional.empty();
		}
	}

}
