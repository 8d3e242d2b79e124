package io.leaderelection.frameworks

import io.leaderelection.LeaderOnly
import io.leaderelection.NotLeaderException
import io.leaderelection.Shards
import io.leaderelection.Term
import java.io.IOException
import java.util.Optional
import java.util.Random
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.scheduling.annotation.Scheduled

class SuspendingCallTests {

	private val replica = Replica(Calls::class.java)

	private val calls = replica.bean(Calls::class.java)

	private val leadership = replica.leadership()

	private val callers = CoroutineScope(SupervisorJob() + Dispatchers.Default)

	private val stubborn = StubbornWork()

	@AfterEach
	fun close() {
		stubborn.finish()
		callers.cancel()
		replica.close()
	}

	private fun <T> result(code: suspend CoroutineScope.() -> T) = runBlocking { withTimeout(30_000, code) }

	@Test
	fun theLeaderGetsTheResultOrTheFailure() {
		assertThat(result { calls.text { delay(1); "ran" } }).isEqualTo("ran")
		assertThat(result { calls.nullable { null } }).isNull()
		assertThat(result { calls.number() }).isEqualTo(7)
		assertThatThrownBy { result { calls.text { throw IOException("down") } } }.isInstanceOf(IOException::class.java)
		Replica.await().until(replica.beginDrain()::hasStopped)
	}

	@Test
	fun aSkippedFunctionReturnsNullOnlyIfItsTypeAllows() {
		replica.election().revoke()
		result { calls.unit { error("ran") } }
		assertThat(result { calls.nullable { "ran" } }).isNull()
		assertThat(result { calls.items(flowOf("ran")).toList() }).isEmpty()
		assertThat(calls.plainNullable()).isNull()
		assertThat(calls.plainOptional()).isEmpty()
		assertThat(calls.plainScheduled() as String?).isNull()
		calls.plainUnit()
		assertThatThrownBy { result { calls.text { "ran" } } }.isInstanceOf(NotLeaderException::class.java)
		assertThatThrownBy { result { calls.number() } }.isInstanceOf(NotLeaderException::class.java)
		assertThatThrownBy { calls.plainText() }.isInstanceOf(NotLeaderException::class.java)
	}

	@Test
	fun aKeyComesFromTheArguments() {
		val own = replica.bean(Shards::class.java).leadershipOf("a")
		assertThat(result { calls.keyed("a") { withContext(Dispatchers.IO) { own.termOfCall() } } }).isEqualTo(own.currentTerm())
		replica.election().revoke("a")
		assertThat(result { calls.keyed("a") { "ran" } }).isNull()
	}

	private suspend fun at(place: String, code: () -> String): String? = when (place) {
		"the caller's dispatcher" -> calls.text { code() }
		"IO" -> calls.text { withContext(Dispatchers.IO) { code() } }
		"unconfined" -> calls.text { withContext(Dispatchers.Unconfined) { delay(1); code() } }
		"a child" -> calls.text { coroutineScope { async(Dispatchers.IO) { code() }.await() } }
		"a flow" -> calls.items(flow { emit(code()) }.flowOn(Dispatchers.IO)).toList().firstOrNull()
		"another term" -> calls.text { calls.keyed("a") { withContext(Dispatchers.IO) { code() } }!! }
		else -> error(place)
	}

	@ParameterizedTest
	@ValueSource(strings = ["the caller's dispatcher", "IO", "unconfined", "a child", "a flow", "another term"])
	fun codeCountsAndHasItsTermAfterTheCallerHasCancelled(place: String) {
		val term = CompletableFuture<Optional<Term>>()
		val caller = callers.launch { at(place) { term.complete(leadership.termOfCall()); stubborn.run() } }
		stubborn.awaitStart()
		caller.cancel()
		assertThat(term.get()).isPresent().isEqualTo(leadership.currentTerm())
		stubborn.holdsUp(replica.beginDrain())
	}

	@Test
	fun soDoesCleaningUpThatIsOnNoThread() {
		val cleaning = CompletableDeferred<Unit>()
		val cleaned = CompletableDeferred<Unit>()
		val caller = callers.launch {
			calls.unit {
				try {
					stubborn.apply { finish() }.run()
					awaitCancellation()
				} finally {
					withContext(NonCancellable) { cleaning.complete(Unit); cleaned.await() }
				}
			}
		}
		stubborn.awaitStart()
		caller.cancel()
		result { caller.join(); cleaning.await() }
		val work = replica.beginDrain()
		assertThat(work.hasStopped()).isFalse()
		cleaned.complete(Unit)
		Replica.await().until(work::hasStopped)
	}

	@Test
	fun aDrainLetsACallFinishWithTheCallsThatItMakes() {
		val reply = CompletableDeferred<Unit>()
		val answer = callers.async {
			calls.text {
				stubborn.apply { finish() }.run()
				reply.await()
				withContext(Dispatchers.IO) { calls.text { "inner " } + calls.plainText() }
			}
		}
		stubborn.awaitStart()
		replica.beginDrain()
		assertThat(result { calls.nullable { "new" } }).isNull()
		reply.complete(Unit)
		assertThat(result { answer.await() }).isEqualTo("inner ran")
	}

	@Test
	fun aLossCancelsInterruptsAndWaitsButLetsCleaningUpFinish() {
		val cleaned = CompletableDeferred<Boolean>()
		val answer = callers.async {
			calls.unit {
				try {
					withContext(Dispatchers.IO) { stubborn.run() }
					awaitCancellation()
				} finally {
					withContext(NonCancellable + Dispatchers.IO) { delay(1); Thread.sleep(50); cleaned.complete(true) }
				}
			}
		}
		stubborn.awaitStart()
		val work = replica.beginLoss()
		assertThatThrownBy { result { answer.await() } }.isInstanceOf(NotLeaderException::class.java)
		Replica.await().until { stubborn.interrupted }
		stubborn.holdsUp(work)
		assertThat(cleaned.isCompleted).isTrue()
	}

	@Test
	fun noThreadStaysCountedHoweverCoroutinesMove() {
		val dispatchers = listOf(Dispatchers.Default, Dispatchers.IO, Dispatchers.Unconfined)
		val random = Random(1)
		val paths = List(200) { List(4) { dispatchers[random.nextInt(3)] } }
		val afterwards = result {
			paths.map { (caller, outer, inner, child) ->
				async(caller) {
					calls.unit {
						withContext(outer) {
							launch(child) { yield(); calls.items(flowOf("a", "b").flowOn(inner)).toList() }
							withContext(inner) { delay(1) }
							check(leadership.termOfCall().isPresent)
						}
					}
					leadership.termOfCall()
				}
			}.map { it.await() }
		}
		assertThat(afterwards).containsOnly(Optional.empty())
		Replica.await().until(replica.beginDrain()::hasStopped)
	}

	@Test
	fun aSuspendingFunctionWhoseResultGoesOnStopsStartup() {
		assertThatThrownBy { Replica(SuspendsAndFlows::class.java) }.rootCause()
			.hasMessageContaining("Return a Flow from a function that does not suspend")
	}

	@LeaderOnly
	open class Calls {

		open suspend fun text(body: suspend () -> String): String = body()

		open suspend fun nullable(body: suspend () -> String?): String? = body()

		open suspend fun unit(body: suspend () -> Unit) {
			body()
		}

		open suspend fun number(): Int = 7

		@LeaderOnly(key = "#tenant")
		open suspend fun <T : Any> keyed(tenant: String, body: suspend () -> T): T? = body()

		open fun items(source: Flow<String>): Flow<String> = source

		open fun plainText(): String = "ran"

		open fun plainNullable(): String? = "ran"

		open fun plainOptional(): Optional<String> = Optional.of("ran")

		open fun plainUnit() {
			error("ran")
		}

		@Scheduled(cron = "-")
		open fun plainScheduled(): String = "ran"

	}

	open class SuspendsAndFlows {

		@LeaderOnly
		open suspend fun items(): Flow<String> = flowOf("ran")

	}

}
