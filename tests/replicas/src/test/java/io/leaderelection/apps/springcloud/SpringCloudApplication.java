package io.leaderelection.apps.springcloud;

import java.util.concurrent.locks.LockSupport;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.EventListener;
import org.springframework.integration.leader.event.OnGrantedEvent;
import org.springframework.integration.leader.event.OnRevokedEvent;

/**
 * Written for Spring Cloud Kubernetes' elector. The same code is built with and without
 * the starter.
 */
@SpringBootApplication
public class SpringCloudApplication {

	private long terms;

	public static void main(String[] args) {
		SpringApplication.run(SpringCloudApplication.class, args);
	}

	@EventListener
	void granted(OnGrantedEvent event) {
		System.out.println("Granted the role " + event.getRole());
		report("granted", --this.terms, System.nanoTime());
		long term = this.terms;
		Thread worker = new Thread(() -> {
			for (long time = System.nanoTime(); event.getContext().isLeader(); time = System.nanoTime()) {
				report("work", term, time);
				LockSupport.parkNanos(10_000_000);
			}
		});
		worker.setDaemon(true);
		worker.start();
	}

	@EventListener
	void revoked(OnRevokedEvent event) {
		report("revoked", this.terms, System.nanoTime());
	}

	private static void report(String what, long term, long time) {
		System.out.println("@@ " + what + " " + System.getenv("HOSTNAME") + " " + term + " " + time);
	}

}
