package io.leaderelection.election.config;

import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.stream.Stream;

import io.leaderelection.election.rules.Addresses;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Works out the address that this replica publishes when it leads.
 */
final class OwnAddress {

	private OwnAddress() {
	}

	static URI check(String configured) {
		// Shown without credentials or a query, which may hold a token.
		return Addresses.parse(configured)
			.orElseThrow(() -> new InvalidElectionPropertyException("address",
					configured.replaceFirst("(?s)^(\\w+://)?.*@", "$1...@").replaceFirst("(?s)\\?.*", "?..."),
					"which is not a URL with a scheme and a host, without credentials, of at most "
							+ Addresses.MAX_LENGTH + " characters",
					"Write it as http://10.0.0.7:8080 or http://[fd00::7]:8080, or leave it out for the pod's IP and the server's port."));
	}

	/** Empty without a web server. Boot's has started by the time the election does. */
	static Optional<URI> ofServer(Environment environment, boolean inKubernetes, boolean electing) {
		String port = environment.getProperty("local.server.port");
		if (port == null) {
			return Optional.empty();
		}
		Binder binder = Binder.get(environment);
		boolean tls = binder.bind("server.ssl.enabled", Boolean.class)
			.orElseGet(() -> Stream.of("bundle", "key-store", "certificate")
				.anyMatch((key) -> binder.bind("server.ssl." + key, String.class).isBound()));
		String bound = environment.getProperty("server.address", "").strip();
		Optional<String> host = Optional.ofNullable(environment.getProperty("POD_IP"))
			.filter(StringUtils::hasText)
			.or(() -> Optional.of(bound).filter((address) -> !inKubernetes && !address.matches("[\\[\\]0.:]*")))
			.or(() -> electing ? localHost() : Optional.of("localhost"));
		return host.flatMap((name) -> Addresses.parse((tls ? "https://" : "http://")
				+ ((name.contains(":") && !name.startsWith("[")) ? "[" + name + "]" : name) + ":" + port));
	}

	// The kubelet puts a pod's IP in its hosts file, so this asks no name server there.
	private static Optional<String> localHost() {
		try {
			return Optional.of(InetAddress.getLocalHost().getHostAddress());
		}
		catch (UnknownHostException ex) {
			return Optional.empty();
		}
	}

}
