package io.leaderelection.benchmark;

import java.time.Instant;
import java.util.List;

import io.leaderelection.harness.Arena;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Footprint;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

/**
 * What shards cost while nothing moves. All the elections share one minute.
 */
final class ShardLoad {

	private ShardLoad() {
	}

	static void measure() {
		// The crowd comes first, so that the small ones have less of its start to
		// outlast.
		List<Subject> subjects = List.of(Subject.start("crowd", 1024, Size.crowd()), Subject.start("64", 64, 3),
				Subject.start("1024", 1024, 3));
		try (Contest plain = new Contest(Contender.STARTER, 3)) {
			Contest.fill(List.of(plain));
			subjects.forEach((subject) -> subject.proxy().takeReceivedBytes());
			Instant from = Instant.now();
			Waits.pause(Size.window());
			subjects.forEach((subject) -> Samples.save("shard-received-kb-" + subject.name(),
					Size.perMinute(subject.proxy().takeReceivedBytes()) / 1e3));
			saveFootprints("plain", plain.arena);
			for (Subject subject : subjects) {
				Arena arena = subject.contest().arena;
				Samples.save("shard-replicas-" + subject.name(), arena.running().size());
				Samples.save("shard-requests-" + subject.name(),
						Size.perMinute(arena.server.requests(arena.namespace, from, from.plus(Size.window())).size()));
				saveFootprints(subject.name(), arena);
				subject.contest().close();
			}
		}
	}

	/** Of the leader and of one follower. */
	private static void saveFootprints(String name, Arena arena) {
		Replica leader = arena.leader();
		List<Footprint> both = List.of(Footprint.of(leader), Footprint.of(arena.others(leader).get(0)));
		Samples.save("shard-threads-leader-" + name, both.get(0).threads());
		Samples.save("shard-threads-follower-" + name, both.get(1).threads());
		Samples.save("shard-heap-" + name, both.stream().map((each) -> each.liveHeapBytes() / 1e6).toList());
	}

	/** An election whose last replica, a follower, has its traffic counted. */
	private record Subject(String name, ShardContest contest, FaultProxy proxy) {

		static Subject start(String name, int shards, int replicas) {
			ShardContest contest = new ShardContest(shards).fill(replicas - 1);
			FaultProxy proxy = new FaultProxy(contest.arena.server.port());
			contest.start(proxy);
			return new Subject(name, contest.fill(replicas), proxy);
		}

	}

}
