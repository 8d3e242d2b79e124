package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.leaderelection.LeaderOnly;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.security.web.firewall.DefaultHttpFirewall;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class MvcMirror extends Mirror {

	@Bean
	HttpFirewall anyHeaders() {
		return new DefaultHttpFirewall();
	}

	@Bean
	Filter sessions() {
		return (request, response, chain) -> {
			filtered().incrementAndGet();
			if (((HttpServletRequest) request).getRequestURI().endsWith("/session")) {
				((HttpServletRequest) request).getSession();
			}
			chain.doFilter(request, response);
		};
	}

	@LeaderOnly(key = "#host")
	@RequestMapping("/mirror/**")
	ResponseEntity<String> mirror(@RequestHeader String host, @RequestBody(required = false) byte[] body,
			HttpServletRequest request) {
		Map<String, List<String>> headers = new TreeMap<>();
		Collections.list(request.getHeaderNames())
			.forEach((name) -> headers.put(name, Collections.list(request.getHeaders(name))));
		return show(headers, body, request.getMethod(), request.getRequestURL(), "" + request.getQueryString(),
				request.getContextPath(), request.isSecure(), request.getServerName(), request.getServerPort(),
				request.getRemoteAddr(), request.getRemoteHost(), request.getContentLengthLong());
	}

	@LeaderOnly
	@RequestMapping("/mirror/redirect")
	void redirect(HttpServletRequest request, HttpServletResponse response) throws IOException {
		runs().incrementAndGet();
		request.getSession();
		response.sendRedirect(request.getMethod().equals("GET") ? "../next?a=b" : "//other.example/next");
	}

}
