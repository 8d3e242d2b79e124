package io.leaderelection.apps.busy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.Utils;
import io.leaderelection.Leadership;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.ThrowingSupplier;

/**
 * Occupies, for good, every pool and lock that a library could share with it. The threads
 * wait rather than compute, which holds a pool just as well and spares the test machine.
 */
@SpringBootApplication
public class BusyApplication {

	private static final Object TOKEN_LOCK = new Object();

	public static void main(String[] args) throws InterruptedException {
		List<Executor> pools = List.of(ForkJoinPool.commonPool(), Schedulers.parallel()::schedule,
				Schedulers.single()::schedule, Schedulers.boundedElastic()::schedule,
				(task) -> Utils.schedule(Runnable::run, task, 0, TimeUnit.SECONDS));
		pools.forEach((pool) -> IntStream.range(0, 100).forEach((i) -> pool.execute(BusyApplication::block)));
		List<CompletableFuture<Void>> probes = pools.stream().map((pool) -> CompletableFuture.runAsync(() -> {
		}, pool)).toList();

		ApplicationContext context = SpringApplication.run(BusyApplication.class, args);
		KubernetesClient client = context.getBean(KubernetesClient.class);
		// On Java 17 and 25 alike, these wait for the common pool with their sockets
		// open.
		IntStream.range(0, 5).forEach((i) -> inBackground(() -> client.configMaps().list()));
		while (context.getBean(Leadership.class).currentLeader().isEmpty()) {
			Thread.sleep(20);
		}
		synchronized (TOKEN_LOCK) {
			synchronized (client.getConfiguration()) {
				System.out.println("Java " + Runtime.version().feature() + " has "
						+ probes.stream().filter(CompletableFuture::isDone).count() + " free pools");
				block();
			}
		}
	}

	@Bean
	KubernetesClient kubernetesClient() {
		Path token = Path.of(System.getenv("KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN"));
		return new KubernetesClientBuilder().withConfig(new ConfigBuilder().withOauthTokenProvider(() -> {
			synchronized (TOKEN_LOCK) {
				return ThrowingSupplier.of(() -> Files.readString(token)).get();
			}
		}).build()).build();
	}

	private static void inBackground(Runnable work) {
		Thread thread = new Thread(work);
		thread.setDaemon(true);
		thread.start();
	}

	private static void block() {
		while (true) {
			Thread.interrupted();
			LockSupport.park();
		}
	}

}
