package io.leaderelection.harness;

import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.leaderelection.recorder.Recorder;
import io.leaderelection.shardrecorder.ShardRecorder;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A process that we started, with its output. It does not outlive this JVM.
 */
public class Child implements AutoCloseable {

	private final Process process;

	private final List<String> lines = Collections.synchronizedList(new ArrayList<>());

	private final CompletableFuture<Void> drained = new CompletableFuture<>();

	private final Thread reaper = new Thread(this::destroy);

	public Child(ProcessBuilder builder, Consumer<String> listener) {
		this.process = Waits.get(() -> builder.redirectErrorStream(true).start());
		Runtime.getRuntime().addShutdownHook(this.reaper);
		// A program that prompts then fails instead of hanging.
		Waits.run(this.process.getOutputStream()::close);
		Waits.inBackground(() -> {
			try (BufferedReader output = this.process.inputReader(StandardCharsets.UTF_8)) {
				output.lines().forEach((line) -> {
					listener.accept(line);
					if (!line.startsWith(Recorder.MARK + "work") && !line.startsWith(ShardRecorder.MARK)) {
						this.lines.add(line);
					}
				});
			}
			finally {
				this.drained.complete(null);
			}
		});
	}

	public Child(String... command) {
		this(new ProcessBuilder(command), (line) -> {
		});
	}

	/** Runs a command that must succeed, and returns its output. */
	public static String run(String... command) {
		try (Child child = new Child(command)) {
			assertThat(child.awaitExit()).as(() -> String.join(" ", command) + "\n" + child.output()).isZero();
			return child.output();
		}
	}

	public long pid() {
		return this.process.pid();
	}

	public boolean isAlive() {
		return this.process.isAlive();
	}

	public Stream<ProcessHandle> descendants() {
		return this.process.descendants();
	}

	// Through the handle, because Process.destroy() also closes the output.
	public void terminate() {
		this.process.toHandle().destroy();
	}

	public void terminateWithin(Duration gracePeriod) {
		terminate();
		if (!Waits.get(() -> this.process.waitFor(gracePeriod.toMillis(), TimeUnit.MILLISECONDS))) {
			kill();
		}
	}

	public void kill() {
		this.process.toHandle().destroyForcibly();
	}

	public void signal(String name) {
		run("sh", "-c", "kill -" + name + " " + pid());
	}

	public int awaitExit() {
		assertThat(Waits.get(() -> this.process.waitFor(10, TimeUnit.MINUTES))).as(this::output).isTrue();
		this.drained.join();
		return this.process.exitValue();
	}

	public String output() {
		return String.join("\n", List.copyOf(this.lines));
	}

	/** Cheaper than {@link #output}, which a measurement would feel after many lines. */
	public Stream<String> lines() {
		return List.copyOf(this.lines).stream();
	}

	public void awaitOutput(String text) {
		Waits.await("the output '" + text + "'")
			.failFast(() -> assertThat(!this.drained.isDone() || output().contains(text)).as(this::output).isTrue())
			.untilAsserted(() -> assertThat(output()).contains(text));
	}

	private void destroy() {
		List<ProcessHandle> descendants = descendants().toList();
		kill();
		descendants.forEach(ProcessHandle::destroyForcibly);
		this.process.onExit().join();
	}

	@Override
	public void close() {
		destroy();
		Runtime.getRuntime().removeShutdownHook(this.reaper);
	}

}
