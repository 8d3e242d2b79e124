package io.leaderelection.forwarding;

import org.springframework.boot.WebApplicationType;

class WebFluxTlsForwardingTests extends ForwardingContract {

	WebFluxTlsForwardingTests() throws Exception {
		super(WebApplicationType.REACTIVE, Identity.create("ip:127.0.0.1"));
	}

}
