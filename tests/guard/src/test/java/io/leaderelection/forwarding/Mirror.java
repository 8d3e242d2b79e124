package io.leaderelection.forwarding;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.LeaderOnly;

import org.springframework.http.ResponseEntity;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.GetMapping;

/**
 * Handlers that answer with all that they see of a request. Their key is its host.
 */
abstract class Mirror {

	private final AtomicInteger filtered = new AtomicInteger();

	private final AtomicInteger runs = new AtomicInteger();

	AtomicInteger filtered() {
		return this.filtered;
	}

	AtomicInteger runs() {
		return this.runs;
	}

	ResponseEntity<String> show(Map<String, List<String>> headers, byte[] body, Object... facts) {
		this.runs.incrementAndGet();
		Map<String, List<String>> sorted = new TreeMap<>();
		headers.forEach((name, values) -> sorted.put(name.toLowerCase(Locale.ROOT), values));
		// Tracing gives the hop a span of its own.
		sorted.remove("traceparent");
		return ResponseEntity.ok()
			.header("X-Echo", sorted.getOrDefault("x-bytes", List.of()).toArray(String[]::new))
			.body(List.of(facts) + "\n" + sorted + "\n" + ((body != null) ? DigestUtils.md5DigestAsHex(body) : ""));
	}

	@LeaderOnly
	@GetMapping("/session")
	String session() {
		return "in session";
	}

}
