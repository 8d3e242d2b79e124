package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.benchmark.Contest.Failover;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

/**
 * The parts that time a change of leader or count requests.
 */
final class Failovers {

	static final int RUNS = Size.runs(15);

	/** How many elections of each contender wait for an expiry at once. */
	private static final int ABREAST = Math.min(3, RUNS);

	private Failovers() {
	}

	private static List<Contest> everyContender() {
		return Stream.of(Contender.values()).map((contender) -> new Contest(contender, 3)).toList();
	}

	static void handover() {
		List<Contest> contests = everyContender();
		BareWrites bareWrites = new BareWrites();
		List<Double> floor = new ArrayList<>();
		List<Failover> failovers = new ArrayList<>();
		for (List<Contest> unfinished = contests; !unfinished.isEmpty();) {
			Contest.fill(unfinished);
			for (Contest contest : unfinished) {
				Contest.randomPhase();
				floor.add(bareWrites.millisForTwo());
				Failover failover = contest.stopLeader(Replica::terminate).get();
				if (contest.contender != Contender.STARTER && failover.missedTheRelease()) {
					System.out.println(contest.contender.title + " wrote no release; that run is repeated");
				}
				else {
					failovers.add(failover);
				}
			}
			unfinished = contests.stream()
				.filter((contest) -> failovers.stream().filter((done) -> done.contest() == contest).count() < RUNS)
				.toList();
		}
		contests.forEach(Contest::close);
		Samples.save("two-writes", floor);
		save("handover", failovers, Failover::sinceRelease);
	}

	/** The API server closes a connection that has been idle for 90 s. */
	static void handoverAfterIdling() {
		List<Contest> contests = Stream.generate(() -> new Contest(Contender.STARTER, 2)).limit(RUNS).toList();
		Contest.fill(contests);
		Later.after(Duration.ofSeconds(95), () -> handOverOnceEach(contests));
	}

	private static void handOverOnceEach(List<Contest> contests) {
		List<Failover> failovers = new ArrayList<>();
		for (Contest contest : contests) {
			Contest.randomPhase();
			failovers.add(contest.stopLeader(Replica::terminate).get());
			contest.close();
		}
		save("idle-handover", failovers, Failover::sinceRelease);
	}

	static void expiry() {
		List<Contest> contests = Stream.generate(Failovers::everyContender)
			.limit(ABREAST)
			.flatMap(List::stream)
			.toList();
		List<Failover> failovers = new ArrayList<>();
		for (int run = 0; run < RUNS; run += ABREAST) {
			Contest.fill(contests);
			Contest.randomPhase();
			contests.stream()
				.map((contest) -> contest.stopLeader(Replica::kill))
				.toList()
				.forEach((successor) -> failovers.add(successor.get()));
		}
		contests.forEach(Contest::close);
		save("expiry", failovers, Failover::sinceSignal);
		save("after-expiry",
				failovers.stream().filter((failover) -> failover.contest().contender == Contender.STARTER).toList(),
				Failover::sinceExpiry);
	}

	static void crash() {
		List<Double> millis = new ArrayList<>();
		try (Release release = new Release()) {
			release.helm("--wait");
			for (int run = 1; run <= RUNS; run++) {
				release.awaitPods(3, PodView::isReady);
				PodView leader = release.watchedLeader();
				Contest.randomPhase();
				long killed = release.signal(leader, "app", "KILL");
				millis.add((release.ledger.awaitReign(run + 1).start() - killed) / 1e6);
				// A new pod, because a second restart would be delayed.
				release.kubectl("delete", "pod", leader.name(), "--force", "--grace-period=0");
			}
		}
		Samples.save(Contender.STARTER.key("crash"), millis);
	}

	static void requests() {
		List<Contest> contests = new ArrayList<>(everyContender());
		contests.add(new Contest(Contender.STARTER, Size.crowd()));
		Contest.fill(contests);
		// The last replica's first requests are not steady ones.
		Instant from = Instant.now().plusSeconds(3);
		Later.after(Size.window().plusSeconds(4), () -> countRequests(contests, from));
	}

	private static void countRequests(List<Contest> contests, Instant from) {
		for (Contest contest : contests) {
			String size = "-" + contest.arena.running().size();
			Samples.save(contest.contender.key("steady" + size),
					Size.perMinute(contest.requests(from, from.plus(Size.window())).size()));
			if (contest.contender == Contender.STARTER) {
				Failover failover = contest.stopLeader(Replica::terminate).get();
				Waits.pause(Duration.ofSeconds(3));
				Samples.save(contest.contender.key("handover-requests" + size),
						contest.requests(failover.signalled(), failover.granted().plusMillis(1500)).size());
			}
			contest.close();
		}
	}

	private static void save(String measure, List<Failover> failovers, Function<Failover, Double> millis) {
		failovers.stream()
			.collect(Collectors.groupingBy((failover) -> failover.contest().contender, TreeMap::new,
					Collectors.mapping(millis, Collectors.toList())))
			.forEach((contender, values) -> Samples.save(contender.key(measure), values));
	}

}
