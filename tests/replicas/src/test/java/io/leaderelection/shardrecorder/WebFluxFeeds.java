package io.leaderelection.shardrecorder;

import java.time.Duration;

import io.leaderelection.LeaderOnly;
import reactor.core.publisher.Flux;

import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * As {@link MvcFeeds}, for WebFlux.
 */
@RestController
@LeaderOnly(key = "#tenant")
public class WebFluxFeeds {

	@GetMapping(path = "/feeds/{tenant}/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
	public Flux<Integer> events(@PathVariable String tenant) {
		return poll(tenant).startWith(1);
	}

	@GetMapping("/feeds/{tenant}/poll")
	public Flux<Integer> poll(@PathVariable String tenant) {
		System.out.println(MvcFeeds.OPENED + tenant);
		return Flux.never();
	}

	@GetMapping("/feeds/{tenant}/short-poll")
	public Flux<Integer> shortPoll(@PathVariable String tenant) {
		return poll(tenant).take(Duration.ofSeconds(1));
	}

	@GetMapping(path = "/feeds/{tenant}/export", produces = MediaType.APPLICATION_NDJSON_VALUE)
	public Flux<Integer> export(@PathVariable String tenant) {
		return events(tenant);
	}

}
