package io.leaderelection.recorder;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.Term;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Added to an application from outside: a scheduled job that reports for as long as it
 * runs, whatever has become of its term.
 */
@EnableScheduling
public class RecordedJob {

	private final Leadership leadership;

	private final Kind kind;

	public RecordedJob(Leadership leadership, @Value("${recorder.job}") Kind kind) {
		this.leadership = leadership;
		this.kind = kind;
	}

	@LeaderOnly
	@Scheduled(fixedDelay = 100)
	public void run() {
		Term term = this.leadership.termOfCall().orElseThrow();
		ThreadLocalRandom random = ThreadLocalRandom.current();
		boolean mixed = this.kind == Kind.MIXED || this.kind == Kind.MIXED_WITHIN_TERM;
		boolean deaf = mixed ? random.nextBoolean() : this.kind == Kind.DEAF;
		long millis = mixed ? random.nextLong((random.nextInt(20) == 0) ? 8000 : 100) : 600_000;
		long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
		System.out.print(mixed ? "" : "The job has begun\n");
		BooleanSupplier runs = () -> (!Thread.interrupted() || deaf) && System.nanoTime() < end;
		Recorder.work(this.leadership.identity(), term.fencingToken(),
				() -> (this.kind != Kind.MIXED_WITHIN_TERM || term.isValid()) && runs.getAsBoolean());
		while (!term.isValid() && deaf && runs.getAsBoolean()) {
			LockSupport.parkNanos(10_000_000);
		}
	}

	public enum Kind {

		/** Runs for ten minutes and ignores interrupts, as a JDBC call does. */
		DEAF,

		/** Runs until it is interrupted. */
		OBEDIENT,

		/** Each run is short or long, and deaf or not. */
		MIXED,

		/**
		 * The same, but reported only while its term lasts, for replicas that never halt.
		 */
		MIXED_WITHIN_TERM

	}

}
