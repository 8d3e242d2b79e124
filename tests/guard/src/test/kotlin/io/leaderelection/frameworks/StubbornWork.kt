package io.leaderelection.frameworks

import io.leaderelection.election.scope.TermWork
import java.util.concurrent.CountDownLatch
import org.assertj.core.api.Assertions.assertThat

/** Blocks until the test says so, whatever is cancelled or interrupted. */
class StubbornWork {

	private val started = CountDownLatch(1)

	private val finished = CountDownLatch(1)

	@Volatile
	var interrupted = false

	fun run(): String {
		started.countDown()
		while (true) {
			try {
				finished.await()
				return "done"
			} catch (ex: InterruptedException) {
				interrupted = true
			}
		}
	}

	fun awaitStart() = Replica.await().until { started.count == 0L }

	fun finish() = finished.countDown()

	/** Checks that the term waits for this work, and for nothing else. */
	fun holdsUp(work: TermWork) {
		assertThat(work.hasStopped()).`as`("stopped while the work runs").isFalse()
		finish()
		Replica.await().until(work::hasStopped)
	}

}
