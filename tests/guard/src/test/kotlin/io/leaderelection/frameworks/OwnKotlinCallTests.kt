package io.leaderelection.frameworks

import io.leaderelection.LeaderOnly
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.context.annotation.Lazy

class OwnKotlinCallTests {

	@ParameterizedTest
	@ValueSource(classes = [AfterSuspending::class, InABlock::class, WithDefault::class, InALambda::class])
	fun aCallPastTheProxyStopsStartup(type: Class<*>) {
		assertThatThrownBy { Replica(type) }.rootCause().hasMessageContaining("tick() is not leader work")
	}

	@Test
	fun leaderWorkAndTheProxyMayCall() {
		Replica(Correct::class.java).close()
	}

	open class Guarded {
		@LeaderOnly
		open suspend fun rebuild() = delay(1)

		@LeaderOnly
		open fun work(times: Int = 1) {
		}
	}

	open class AfterSuspending : Guarded() {
		open suspend fun tick() {
			delay(1)
			rebuild()
		}
	}

	open class InABlock : Guarded() {
		open suspend fun tick() = withContext(Dispatchers.IO) { work(2) }
	}

	open class WithDefault : Guarded() {
		open fun tick() = work()
	}

	open class InALambda : Guarded() {
		open fun tick() = Runnable { work(2) }
	}

	open class Correct : Guarded() {
		@Lazy
		@Autowired
		private lateinit var self: Correct

		@LeaderOnly
		open suspend fun job() = withContext(Dispatchers.IO) {
			work()
			rebuild()
		}

		open suspend fun tick() {
			delay(1)
			self.work()
			withContext(Dispatchers.IO) { self.rebuild() }
		}
	}

}
