package io.leaderelection.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.recorder.RecordedWork;

/**
 * Turns shards on in a {@link Release}, and records them.
 */
public final class ShardedRelease {

	public final ShardLedger ledger;

	private final Release release;

	private final int count;

	private final Path values;

	public ShardedRelease(Release release, int count, Class<?>... recorders) {
		this.release = release;
		this.count = count;
		this.ledger = new ShardLedger(release::logs);
		this.values = release.write("""
				leaderElection: {shards: %d}
				env:
				  - {name: SPRING_MAIN_SOURCES, value: "%s,%s"}
				  - {name: JAVA_TOOL_OPTIONS, value: -Xmx256m -Drecorder.period=25000000}
				""".formatted(count, RecordedWork.class.getName(),
				Stream.of(recorders).map(Class::getName).collect(Collectors.joining(","))));
	}

	public void helm(String... arguments) {
		this.release
			.helm(Stream.concat(Stream.of("--values=" + this.values), Stream.of(arguments)).toArray(String[]::new));
	}

	public ShardLedger.Spread awaitEven(List<PodView> pods) {
		return this.ledger.awaitEven(this.count, pods.stream().map(PodView::name).toList());
	}

}
