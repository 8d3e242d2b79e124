package io.leaderelection.recorder;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

import io.leaderelection.LeadershipGrantedEvent;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;

/**
 * Added to an application from outside, to make it misbehave on request.
 */
public class Saboteur {

	@Value("${recorder.close-millis:0}")
	private long closeMillis;

	@EventListener
	void closing(ContextClosedEvent event) throws InterruptedException {
		System.out.println("The context is closing");
		Thread.sleep(this.closeMillis);
	}

	@EventListener(LeadershipGrantedEvent.class)
	void crashWhenGrantedOnRequest() {
		if (Boolean.getBoolean("recorder.may-crash")
				&& new File(System.getProperty("java.io.tmpdir"), "crash-when-granted").delete()) {
			Runtime.getRuntime().halt(3);
		}
	}

	@EventListener(ContextRefreshedEvent.class)
	void runOutOfMemoryOnRequest() {
		Thread thread = new Thread(() -> {
			while (!Files.exists(Path.of(System.getProperty("java.io.tmpdir"), "exhaust-the-heap"))) {
				LockSupport.parkNanos(200_000_000);
			}
			new File(System.getProperty("java.io.tmpdir"), "exhaust-the-heap").delete();
			System.out.println(new long[Integer.MAX_VALUE - 8].length);
		});
		thread.setDaemon(true);
		if (Boolean.getBoolean("recorder.may-crash")) {
			thread.start();
		}
	}

}
