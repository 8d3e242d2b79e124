package io.leaderelection.frameworks

import io.leaderelection.LeaderOnly
import io.leaderelection.LeaderScheduled
import io.leaderelection.Leadership
import io.leaderelection.Term
import java.io.IOException
import java.time.Duration
import java.time.Instant
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.ExtendWith
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.aop.support.AopUtils
import org.springframework.boot.test.system.CapturedOutput
import org.springframework.boot.test.system.OutputCaptureExtension

class SuspendingJobTests {

	/** Behind a proxy, Spring runs the function in a coroutine that is no child of ours. */
	private fun withJob(proxied: Boolean, body: suspend (Term) -> Unit, test: (Replica) -> Unit) {
		Replica(if (proxied) ProxiedReport::class.java else Report::class.java).use { replica ->
			val report = replica.bean(Report::class.java)
			assertThat(AopUtils.isAopProxy(report)).isEqualTo(proxied)
			report.nextRun().complete(body)
			test(replica)
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = [false, true])
	fun aHandoverWaitsForTheChildrenWhichHaveTheTerm(proxied: Boolean) {
		val stubborn = StubbornWork()
		val leadership = CompletableDeferred<Leadership>()
		val tokens = CopyOnWriteArrayList<Long>()
		withJob(proxied, { term ->
			coroutineScope {
				launch(Dispatchers.IO) {
					tokens += listOf(term, leadership.await().termOfCall().get()).map(Term::fencingToken)
					stubborn.run()
				}
			}
		}) { replica ->
			leadership.complete(replica.leadership())
			stubborn.awaitStart()
			assertThat(tokens).hasSize(2).containsOnly(replica.leadership().currentTerm().get().fencingToken())
			stubborn.holdsUp(replica.beginDrain())
			assertThat(stubborn.interrupted).isFalse()
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = [false, true])
	fun aLossCancelsItAndTheRunLastsUntilItHasCompleted(proxied: Boolean) {
		val started = CompletableDeferred<Unit>()
		val stubborn = StubbornWork()
		withJob(proxied, {
			withContext(Dispatchers.IO) {
				try {
					started.complete(Unit)
					awaitCancellation()
				} finally {
					stubborn.run()
				}
			}
		}) { replica ->
			Replica.await().until { started.isCompleted }
			val work = replica.beginLoss()
			stubborn.awaitStart()
			Replica.await().during(Duration.ofMillis(200)).until { work.describe().contains("the job ") }
			stubborn.holdsUp(work)
		}
	}

	@Test
	@ExtendWith(OutputCaptureExtension::class)
	fun itsFailureIsTheRunsOwn(output: CapturedOutput) {
		withJob(false, { delay(1); throw IOException("the ledger is down") }) {
			Replica.await().until { output.contains("java.io.IOException: the ledger is down") }
			assertThat(output.all).doesNotContain("InvocationTargetException")
		}
	}

	open class Report {

		private val body = CompletableDeferred<suspend (Term) -> Unit>()

		open fun nextRun() = body

		@LeaderScheduled(fixedDelay = "10ms")
		open suspend fun run(due: Instant, term: Term) {
			body.await()(term)
		}

	}

	@LeaderOnly
	open class ProxiedReport : Report()

}
