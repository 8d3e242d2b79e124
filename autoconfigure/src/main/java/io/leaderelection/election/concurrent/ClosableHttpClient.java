package io.leaderelection.election.concurrent;

import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpClient;
import java.util.Arrays;
import java.util.List;

/**
 * The JDK's HTTP client, with a way to end its thread. Before Java 21 that takes an
 * interrupt, and the thread is known only by the class loader that it inherits here.
 */
public final class ClosableHttpClient implements AutoCloseable {

	private final HttpClient client;

	private final List<Thread> ownThreads;

	public ClosableHttpClient(HttpClient.Builder settings) {
		ClassLoader usual = Thread.currentThread().getContextClassLoader();
		ClassLoader mark = new URLClassLoader(new URL[0], usual);
		Thread.currentThread().setContextClassLoader(mark);
		try {
			this.client = settings.build();
		}
		finally {
			Thread.currentThread().setContextClassLoader(usual);
		}
		Thread[] threads = new Thread[2 * Thread.activeCount()];
		this.ownThreads = Arrays.stream(threads, 0, Thread.enumerate(threads))
			.filter((thread) -> thread.getContextClassLoader() == mark)
			.toList();
	}

	public HttpClient client() {
		return this.client;
	}

	/** Breaks off the requests that are under way. */
	@Override
	public void close() {
		try {
			HttpClient.class.getMethod("shutdownNow").invoke(this.client);
		}
		catch (ReflectiveOperationException beforeJava21) {
			this.ownThreads.forEach(Thread::interrupt);
		}
	}

}
