package io.leaderelection.forwarding;

import javax.net.SocketFactory;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.WebApplicationType;

/**
 * The settings that {@link ForwardingContract} does not have: no strategy, and a server
 * that trusts the ingress but no replica.
 */
@Tag("slow")
class ForwardedHeaderSettingsTests {

	@ParameterizedTest
	@CsvSource({ "SERVLET, none", "REACTIVE, none", "SERVLET, native" })
	void generatedRequestsAreSeenAndAnsweredAsIfDirect(WebApplicationType type, String strategy) throws Exception {
		String[] settings = { "server.forward-headers-strategy=" + strategy,
				"server.tomcat.remoteip.internal-proxies=" + GeneratedRequests.INGRESS.replace(".", "\\.") };
		try (Server owner = new Server(type, Server.CatchAll.class, settings);
				Server front = new Server(type, Server.CatchAll.class, settings)) {
			front.follow();
			front.wiring().holder = owner.asOwner();
			new GeneratedRequests(SocketFactory.getDefault(), "").compare(owner, front);
		}
	}

}
