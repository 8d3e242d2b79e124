package io.leaderelection.forwarding;

import org.springframework.boot.WebApplicationType;

class MvcForwardingTests extends ForwardingContract {

	MvcForwardingTests() {
		super(WebApplicationType.SERVLET);
	}

}
