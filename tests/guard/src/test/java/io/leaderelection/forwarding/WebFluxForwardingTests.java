package io.leaderelection.forwarding;

import org.springframework.boot.WebApplicationType;

class WebFluxForwardingTests extends ForwardingContract {

	WebFluxForwardingTests() {
		super(WebApplicationType.REACTIVE);
	}

}
