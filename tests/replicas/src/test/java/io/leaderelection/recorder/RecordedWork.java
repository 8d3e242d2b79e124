package io.leaderelection.recorder;

import java.util.concurrent.TimeUnit;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.EventListener;

/**
 * Added to an application from outside, to report its terms and work.
 */
public class RecordedWork implements LeaderTask {

	private final Leadership leadership;

	private final long drainMillis;

	public RecordedWork(Leadership leadership, @Value("${recorder.drain-millis:0}") long drainMillis) {
		this.leadership = leadership;
		this.drainMillis = drainMillis;
	}

	@EventListener
	void granted(LeadershipGrantedEvent event) {
		long time = System.nanoTime();
		if (event.term().isValid()) {
			Recorder.record("granted", this.leadership.identity(), event.term().fencingToken(), time);
		}
	}

	@EventListener
	void revoked(LeadershipRevokedEvent event) {
		Recorder.record(event.reason().name(), this.leadership.identity(), event.term().fencingToken(),
				System.nanoTime());
	}

	@Override
	public void run(Term term) {
		Recorder.work(this.leadership.identity(), term.fencingToken(), this.leadership::isLeader);
		long drainedAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(this.drainMillis);
		Recorder.work(this.leadership.identity(), term.fencingToken(), () -> {
			// The interrupt can come late. If it stayed, the pauses would end at once,
			// and
			// the kubelet would rotate the flooded log.
			Thread.interrupted();
			return System.nanoTime() < drainedAt && term.isValid();
		});
	}

}
