package io.leaderelection.forwarding;

import java.net.URI;
import java.time.Duration;

import io.leaderelection.election.config.InvalidElectionPropertyException;
import io.leaderelection.election.config.LeaderElectionProperties.Forwarding;
import io.leaderelection.election.config.TimingCheck;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.context.Feature;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Checks the settings of forwarding, each when it is read: the address at every start of
 * the election, and the others once.
 */
final class ForwardingCheck implements Feature {

	private static final int LARGEST_BODY = 64 << 20;

	ForwardingCheck(Forwarding forwarding, Environment environment) {
		if (forwarding.waitTime().isNegative() || forwarding.waitTime().compareTo(Duration.ofHours(1)) > 0) {
			throw new InvalidElectionPropertyException("forwarding.wait", TimingCheck.show(forwarding.waitTime()),
					"which is out of range", "Use a duration from 0 to 1h. A bare number is seconds.");
		}
		if (forwarding.maxBody().isNegative() || forwarding.maxBody().toBytes() > LARGEST_BODY) {
			throw new InvalidElectionPropertyException("forwarding.max-body", forwarding.maxBody(),
					"which is out of range", "Use a size from 0 to 64MB. A bare number is bytes.");
		}
		if (Binder.get(environment)
			.bind("server.ssl.client-auth", String.class)
			.orElse("")
			.strip()
			.equalsIgnoreCase("need")) {
			throw new InvalidElectionPropertyException("forwarding.enabled", true,
					"but server.ssl.client-auth is 'need', and one replica cannot show another the certificate of a client",
					"Turn forwarding off, and route requests through the leader's Service.");
		}
	}

	@Override
	public void addTo(ElectionStart start) {
		URI address = start.plan().givenAddress();
		if (address != null && !address.getScheme().matches("(?i)https?")) {
			throw new InvalidElectionPropertyException("forwarding.enabled", true,
					"but leader-election.address does not begin with http or https, so no request could reach this replica",
					"Leave the address out, or give that of the web server.");
		}
	}

}
