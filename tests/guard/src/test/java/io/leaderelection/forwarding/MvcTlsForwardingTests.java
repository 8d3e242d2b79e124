package io.leaderelection.forwarding;

import org.springframework.boot.WebApplicationType;

class MvcTlsForwardingTests extends ForwardingContract {

	MvcTlsForwardingTests() throws Exception {
		super(WebApplicationType.SERVLET, Identity.create("ip:127.0.0.1"));
	}

}
