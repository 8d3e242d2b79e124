package io.leaderelection.frameworks

import io.leaderelection.LeaderOnly
import io.leaderelection.NotLeaderException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.web.bind.annotation.GetMapping

class HandedOverCoroutineTests {

	@Test
	fun aServicesCoroutineIsRefusedAndALoopSkips() {
		Replica(Ledger::class.java, Orders::class.java, Sweeper::class.java, Handlers::class.java).use { replica ->
			replica.election().revoke()
			val handlers = replica.bean(Handlers::class.java)
			assertThatThrownBy { handlers.place() }.isInstanceOf(NotLeaderException::class.java)
			assertThat(runBlocking { handlers.sweeper.start().await() }).isEqualTo(3)
		}
	}

	open class Ledger {
		@LeaderOnly
		open fun book() {
		}
	}

	class Orders(private val ledger: Ledger) {
		fun place() = CoroutineScope(Dispatchers.IO).async {
			delay(1)
			ledger.book()
		}
	}

	class Sweeper(private val ledger: Ledger) {
		fun start() = CoroutineScope(Dispatchers.IO).async {
			var turns = 0
			while (turns < 3) {
				delay(1)
				ledger.book()
				turns++
			}
			turns
		}
	}

	class Handlers(private val orders: Orders, val sweeper: Sweeper) {
		@GetMapping
		fun place() = runBlocking { orders.place().await() }
	}

}
