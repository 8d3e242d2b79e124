package io.leaderelection.harness;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.recorder.RecordedWrites;
import io.leaderelection.shardrecorder.MvcFeeds;
import io.leaderelection.shardrecorder.RecordedCarts;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The writes of a {@link OneShotClient} through the ordinary Service of a release that
 * has {@link RecordedWrites}, {@link RecordedCarts} and {@link MvcFeeds}.
 */
public final class Traffic implements AutoCloseable {

	private static final ObjectMapper JSON = new ObjectMapper();

	private final Release release;

	private final Queue<Write> writes = new ConcurrentLinkedQueue<>();

	private final Child client;

	/** Returns once writes are flowing. */
	public Traffic(Release release) {
		this.release = release;
		this.client = new Child(new ProcessBuilder(release.node.inside(Project.java("java"), "-XX:TieredStopAtLevel=1",
				"-XX:+UseSerialGC", "-cp", Project.TARGET.resolve("test-classes").toString(),
				OneShotClient.class.getName(), release.serviceUrl(Release.NAME))), (line) -> {
					String[] fields = line.split(" ", 5);
					if (fields.length == 5 && fields[1].matches("\\d+")) {
						this.writes.add(new Write(fields[0], Integer.parseInt(fields[1]), Long.parseLong(fields[2]),
								Long.parseLong(fields[3]) / 1e3, fields[4]));
					}
				});
		awaitWrites(50);
		Release.await("the streams").until(() -> Watchers.areServedIn(release.logs()));
	}

	public void awaitWrites(int count) {
		while (this.writes.size() < count) {
			awaitEveryThread();
		}
	}

	private void awaitEveryThread() {
		long now = System.nanoTime();
		Waits.await("a further write of each thread")
			.untilAsserted(() -> assertThat(this.writes.stream()
				.filter((write) -> write.began() > now)
				.map((write) -> write.name().split("-")[0])
				.distinct()).as(this.client::output).hasSize(OneShotClient.THREADS));
	}

	/** Judges the writes so far. Call it while no shard moves. */
	public Outcome outcome() {
		long end = System.nanoTime();
		// First for the writes that are under way, and then for those that overtook them.
		awaitEveryThread();
		awaitEveryThread();
		List<Write> all = List.copyOf(this.writes);
		List<Write> served = all.stream().filter((write) -> write.status() == 200).toList();
		Map<String, Long> runs = Release.await("the pods' record of each write")
			.until(() -> count(RecordedWrites.MARK),
					(known) -> served.stream().map(Write::name).allMatch(known::containsKey));
		return new Outcome(all, all.stream().filter((write) -> write.status() != 200).toList(),
				runs.keySet().stream().filter((name) -> runs.get(name) > 1).toList(), findCold(served, end),
				findLost(served));
	}

	/** A pod that has gone has unloaded all its states. */
	private List<Write> findLost(List<Write> served) {
		List<String> pods = this.release.pods().stream().map(PodView::name).toList();
		Map<String, Long> saves = count(RecordedCarts.SAVED);
		return served.stream()
			.filter((write) -> write.isKeyed() && !pods.contains(write.receipt().required("pod").asText()))
			.filter((write) -> saves.getOrDefault(write.name(), 0L) != 1)
			.toList();
	}

	private Map<String, Long> count(String mark) {
		return this.release.logs()
			.lines()
			.filter((line) -> line.contains(mark))
			.map((line) -> line.substring(line.lastIndexOf(' ') + 1))
			.collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
	}

	/**
	 * One state serves a whole term of a shard, so that term's writes count up from 1.
	 * Only a write that is still under way can leave a gap, and it began after the end.
	 */
	private static List<String> findCold(List<Write> served, long end) {
		return served.stream()
			.filter(Write::isKeyed)
			.collect(Collectors.groupingBy((write) -> "shard " + write.receipt().required("shard") + " in term "
					+ write.receipt().required("fencingToken")))
			.entrySet()
			.stream()
			.filter((term) -> {
				List<Long> numbers = term.getValue().stream().map(Write::number).sorted().toList();
				long settled = term.getValue().stream().filter((write) -> write.began() < end).count();
				return !numbers.subList(0, (int) settled).equals(LongStream.rangeClosed(1, settled).boxed().toList());
			})
			.map(Map.Entry::getKey)
			.toList();
	}

	@Override
	public void close() {
		this.client.close();
	}

	/** One request. Its status is 0 if there was no answer. */
	public record Write(String name, int status, long began, double millis, String answer) {

		public boolean isKeyed() {
			return this.name.startsWith(OneShotClient.KEYED);
		}

		private JsonNode receipt() {
			return Waits.get(() -> JSON.readTree(this.answer));
		}

		private long number() {
			return receipt().required("number").asLong();
		}

	}

	/**
	 * What has come of the writes.
	 *
	 * @param repeated the names of those that a handler ran more than once
	 * @param cold the terms whose writes were not all served by that term's one state
	 * @param lost those that were acknowledged, and not saved exactly once
	 */
	public record Outcome(List<Write> writes, List<Write> failed, List<String> repeated, List<String> cold,
			List<Write> lost) {
	}

}
