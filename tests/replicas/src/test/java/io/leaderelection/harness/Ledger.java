package io.leaderelection.harness;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.recorder.Recorder;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What all candidates report through {@link Recorder}, on the machine's monotonic clock.
 */
public final class Ledger {

	private final Map<String, Reign> reigns = new ConcurrentHashMap<>();

	public void accept(String line) {
		int mark = line.indexOf(Recorder.MARK);
		if (mark >= 0) {
			String[] fields = line.substring(mark + Recorder.MARK.length()).split(" ");
			record(fields[0], fields[1], Long.parseLong(fields[2]), Long.parseLong(fields[3]));
		}
	}

	public void record(String what, String identity, long token, long time) {
		this.reigns.compute(identity + " " + token, (key, known) -> {
			Reign reign = (known != null) ? known : new Reign(identity, token, time, time, 0, null);
			return switch (what) {
				case "granted", "work" -> new Reign(identity, token, Math.min(reign.start(), time),
						Math.max(reign.lastWork(), time), reign.revokedAt(), reign.reason());
				default ->
					(known != null) ? new Reign(identity, token, reign.start(), reign.lastWork(), time, what) : null;
			};
		});
	}

	public List<Reign> reigns() {
		return this.reigns.values().stream().sorted(Comparator.comparingLong(Reign::start)).toList();
	}

	/** Waits for the term with this number, counted from one. */
	public Reign awaitReign(int number) {
		return Waits.present("term number " + number, () -> reigns().stream().skip(number - 1).findFirst());
	}

	public Reign awaitRevoked(int number) {
		return Waits.present("the revocation of term " + number,
				() -> reigns().stream().skip(number - 1).findFirst().filter((reign) -> reign.reason() != null));
	}

	/** Waits until somebody is at work after this call, and returns that term. */
	public Reign awaitWork() {
		return awaitWorkAfter(Duration.ZERO);
	}

	public Reign awaitWorkAfter(Duration period) {
		long from = System.nanoTime() + period.toNanos();
		return Waits.present("leader work",
				() -> reigns().stream().filter((reign) -> reign.lastWork() > from).findAny());
	}

	public void assertNoOverlap() {
		List<Reign> reigns = reigns();
		long highestToken = 0;
		for (int i = 0; i < reigns.size(); i++) {
			Reign reign = reigns.get(i);
			if (i > 0) {
				assertThat(reign.start()).as("two leaders: %s and %s", reigns.get(i - 1), reign)
					.isGreaterThan(reigns.get(i - 1).lastWork());
			}
			// Other electors have no token, and number their terms below zero.
			if (reign.token() > 0) {
				assertThat(reign.token()).as("the fencing token of %s", reign).isGreaterThan(highestToken);
				highestToken = reign.token();
			}
		}
	}

	public record Reign(String identity, long token, long start, long lastWork, long revokedAt, String reason) {

		/** The replica's or pod's name, without the process's suffix. */
		public String name() {
			return this.identity.split("_")[0];
		}

	}

}
