package io.leaderelection.harness;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import io.leaderelection.recorder.Recorder;

/**
 * Feeds a namespace's container logs to a ledger. Files stay open, so that a deleted
 * pod's last lines are not lost.
 */
final class PodLogs implements AutoCloseable {

	private final Map<Path, InputStream> files = new HashMap<>();

	private final Map<Path, String> unfinishedLines = new HashMap<>();

	private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();

	private final StringBuffer text = new StringBuffer();

	private final List<String> unreadable = new ArrayList<>();

	private final List<Path> roots;

	private final String namespace;

	private final Ledger ledger;

	PodLogs(List<Path> roots, String namespace, Ledger ledger) {
		this.roots = roots;
		this.namespace = namespace;
		this.ledger = ledger;
		this.reader.scheduleWithFixedDelay(this::read, 0, 100, TimeUnit.MILLISECONDS);
	}

	private synchronized void read() {
		this.roots.forEach(this::readPodsIn);
		this.files.keySet().forEach((log) -> Waits.run(() -> read(log)));
	}

	private void readPodsIn(Path root) {
		File[] pods = root.toFile().listFiles((directory, name) -> name.startsWith(this.namespace + "_"));
		for (File pod : Objects.requireNonNullElse(pods, new File[0])) {
			for (File log : Objects.requireNonNullElse(new File(pod, "app").listFiles(), new File[0])) {
				try {
					read(log.toPath());
				}
				catch (IOException ex) {
					this.text.append("Deleted before it was read: ").append(log).append('\n');
				}
			}
		}
	}

	private void read(Path log) throws IOException {
		if (!this.files.containsKey(log)) {
			this.files.put(log, Files.newInputStream(log));
		}
		String read = this.unfinishedLines.getOrDefault(log, "")
				+ new String(this.files.get(log).readAllBytes(), StandardCharsets.UTF_8);
		int end = read.lastIndexOf('\n') + 1;
		this.unfinishedLines.put(log, read.substring(end));
		read.substring(0, end).lines().forEach((line) -> {
			accept(line);
			if (!line.contains(Recorder.MARK + "work")) {
				this.text.append(log.getParent().getParent().getFileName().toString().split("_")[1])
					.append(' ')
					.append(line)
					.append('\n');
			}
		});
	}

	// A throw would end the reading in silence, and a test would wait for ever.
	private void accept(String line) {
		try {
			this.ledger.accept(line);
		}
		catch (RuntimeException ex) {
			this.unreadable.add(line);
		}
	}

	/** The ledger's lines that it could not read. */
	synchronized List<String> unreadable() {
		return List.copyOf(this.unreadable);
	}

	/** Every line so far, each after its pod's name. */
	String text() {
		return this.text.toString();
	}

	@Override
	public synchronized void close() {
		this.reader.shutdown();
		read();
		this.files.values().forEach((file) -> Waits.run(file::close));
	}

}
