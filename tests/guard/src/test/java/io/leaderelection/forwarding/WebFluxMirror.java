package io.leaderelection.forwarding;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.leaderelection.LeaderOnly;

import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.web.server.firewall.ServerWebExchangeFirewall;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;

@RestController
class WebFluxMirror extends Mirror {

	@Bean
	ServerWebExchangeFirewall anyHeaders() {
		return ServerWebExchangeFirewall.INSECURE_NOOP;
	}

	@Bean
	WebFilter sessions() {
		return (exchange, chain) -> {
			filtered().incrementAndGet();
			return exchange.getRequest().getPath().value().endsWith("/session")
					? exchange.getSession().doOnNext((session) -> session.start()).then(chain.filter(exchange))
					: chain.filter(exchange);
		};
	}

	@LeaderOnly(key = "#host")
	@RequestMapping("/mirror/**")
	ResponseEntity<String> mirror(@RequestHeader String host, @RequestBody(required = false) byte[] body,
			ServerHttpRequest request) {
		Map<String, List<String>> headers = new TreeMap<>();
		request.getHeaders().forEach(headers::put);
		return show(headers, body, request.getMethod(), request.getURI(), request.getPath().contextPath(),
				request.getQueryParams(), request.getCookies(), request.getRemoteAddress().getHostString());
	}

}
