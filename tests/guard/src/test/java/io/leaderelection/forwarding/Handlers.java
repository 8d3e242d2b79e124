package io.leaderelection.forwarding;

import java.security.Principal;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.LeaderOnly;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.RequestEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * Handlers that Spring MVC and WebFlux both accept.
 */
@RestController
class Handlers {

	private final List<String> runs = new CopyOnWriteArrayList<>();

	private final ObjectProvider<Handlers> self;

	private volatile Sinks.Many<String> events;

	Handlers(ObjectProvider<Handlers> self) {
		this.self = self;
	}

	List<String> runs() {
		return this.runs;
	}

	Sinks.Many<String> newEvents() {
		this.events = Sinks.many().unicast().onBackpressureBuffer();
		return this.events;
	}

	@LeaderOnly(key = "#tenant")
	@RequestMapping("/echo/{tenant}/**")
	ResponseEntity<String> echo(@PathVariable String tenant, RequestEntity<byte[]> request, Principal user) {
		this.runs.add("echo");
		return ResponseEntity.status(201)
			.header("Set-Cookie", "a=1", "b=2; HttpOnly")
			.header("X-Name", "é")
			.header("X-Frame-Options", "SAMEORIGIN")
			.body(String.join(" ", request.getMethod().name(), request.getUrl().getRawPath(),
					request.getUrl().getRawQuery(), user.getName(),
					String.valueOf(request.getHeaders().getValuesAsList("X-Many")),
					request.getHeaders().getFirst("Cookie"),
					request.hasBody() ? DigestUtils.md5DigestAsHex(request.getBody()) : "empty"));
	}

	@LeaderOnly
	@RequestMapping("/status/{code}")
	ResponseEntity<Void> status(@PathVariable int code, @RequestHeader(required = false) String traceparent) {
		this.runs.add("status " + traceparent);
		return ResponseEntity.status(code).header("Location", "/elsewhere").build();
	}

	@LeaderOnly(key = "#order.tenant + #region + #shelf + #user.name")
	@PostMapping("/json")
	Order json(@RequestBody Order order, @RequestParam String region, @RequestHeader String shelf, Principal user) {
		return order;
	}

	@LeaderOnly(key = "#order.tenant")
	@PostMapping("/form")
	Order form(@ModelAttribute Order order) {
		return order;
	}

	@LeaderOnly(key = "#tenant")
	@PostMapping("/later/{tenant}")
	Mono<String> later(@PathVariable String tenant, @RequestBody String text) {
		return Mono.just(text);
	}

	@LeaderOnly("fixed")
	@GetMapping("/large")
	byte[] large() {
		byte[] bytes = new byte[3_000_000];
		new Random(1).nextBytes(bytes);
		return bytes;
	}

	@LeaderOnly(key = "#tenant")
	@GetMapping(path = "/events/{tenant}", produces = "text/event-stream")
	Flux<String> events(@PathVariable String tenant) {
		return this.events.asFlux().doOnCancel(() -> this.runs.add("cancelled"));
	}

	@LeaderOnly
	@PostMapping("/nested")
	String nested() {
		this.runs.add("nested");
		return this.self.getObject().large().length + "";
	}

	@LeaderOnly
	@PostMapping("/transfer")
	String transfer() {
		this.runs.add("debit");
		this.self.getObject().credit("fixed");
		return "done";
	}

	@LeaderOnly(key = "#account")
	void credit(String account) {
		this.runs.add("credit");
	}

	@PostMapping("/unguarded")
	String unguarded() {
		this.runs.add("unguarded");
		return this.self.getObject().nested();
	}

	@LeaderOnly(key = "#root.target.toString()")
	@PostMapping("/local")
	String keyOfThisReplica() {
		this.runs.add("local");
		return "ran";
	}

	@LeaderOnly(key = "#root.target.toString()")
	@PostMapping("/local/later")
	Mono<String> keyOfThisReplicaLater() {
		return Mono.just(keyOfThisReplica());
	}

	record Order(String tenant, List<String> items) {
	}

}
