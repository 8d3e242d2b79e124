package io.leaderelection.shardrecorder;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;

import io.leaderelection.LeaderOnly;

import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Added to an application from outside, to give it requests that never end by themselves.
 */
@RestController
@LeaderOnly(key = "#tenant")
public class MvcFeeds {

	public static final String OPENED = "Opened the feed of ";

	private static final long NO_TIMEOUT = 0;

	@GetMapping("/feeds/{tenant}/events")
	public SseEmitter events(@PathVariable String tenant) throws IOException {
		System.out.println(OPENED + tenant);
		SseEmitter emitter = new SseEmitter(NO_TIMEOUT);
		emitter.send("first");
		return emitter;
	}

	@GetMapping("/feeds/{tenant}/poll")
	public DeferredResult<String> poll(@PathVariable String tenant) {
		System.out.println(OPENED + tenant);
		return new DeferredResult<>(NO_TIMEOUT);
	}

	@GetMapping("/feeds/{tenant}/short-poll")
	public DeferredResult<String> shortPoll(@PathVariable String tenant) {
		System.out.println(OPENED + tenant);
		return new DeferredResult<>(1000L, "nothing new");
	}

	@GetMapping("/feeds/{tenant}/export")
	public ResponseEntity<StreamingResponseBody> export(@PathVariable String tenant) {
		System.out.println(OPENED + tenant);
		return ResponseEntity.ok().contentType(MediaType.APPLICATION_NDJSON).body((body) -> {
			body.write("1\n".getBytes(StandardCharsets.US_ASCII));
			body.flush();
			while (!Thread.interrupted()) {
				LockSupport.park();
			}
		});
	}

}
