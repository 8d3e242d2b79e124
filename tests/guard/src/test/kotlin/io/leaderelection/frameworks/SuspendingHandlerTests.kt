package io.leaderelection.frameworks

import io.leaderelection.LeaderOnly
import io.leaderelection.Leadership
import io.leaderelection.TestLeadership
import java.time.Duration
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.test.web.reactive.server.WebTestClient
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders
import org.springframework.test.web.servlet.setup.MockMvcBuilders
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.reactive.config.EnableWebFlux
import org.springframework.web.servlet.HandlerExceptionResolver

class SuspendingHandlerTests {

	@ParameterizedTest
	@ValueSource(strings = ["MVC", "WebFlux"])
	fun aHandlerAnswersOnTheOwnerAndRefusesElsewhere(stack: String) {
		Replica(Handlers::class.java, Reactive::class.java).use { replica ->
			val get = if (stack == "MVC") mvc(replica) else webFlux(replica)
			assertThat(listOf("/text", "/unit", "/tenants/a").map(get)).containsExactly("200 in a term", "200 ", "200 a")
			assertThat(get("/lose")).isEqualTo("503 ")
			replica.election().revoke("a")
			assertThat(listOf("/text", "/unit", "/tenants/a").map(get)).containsOnly("503 ")
		}
	}

	@Test
	fun anUnguardedHandlerHearsOfARefusalOnAnyDispatcher() {
		Replica(Unguarded::class.java, Relay::class.java, Service::class.java, Reactive::class.java).use { replica ->
			val paths = listOf("/suspending", "/blocking")
			assertThat(paths.map(webFlux(replica))).containsOnly("200 done")
			replica.election().revoke()
			assertThat(paths.map(webFlux(replica))).containsOnly("503 ")
		}
	}

	@ParameterizedTest
	@ValueSource(strings = ["MVC", "WebFlux"])
	fun aDrainEndsAFlowOfEvents(stack: String) {
		Replica(Handlers::class.java, Reactive::class.java).use { replica ->
			val get = if (stack == "MVC") mvc(replica) else webFlux(replica)
			assertThat(get("/events")).containsPattern("^200 data: ?first")
			Replica.await().until { replica.leadership().isLeader }
		}
	}

	private fun webFlux(replica: Replica): (String) -> String {
		val client = WebTestClient.bindToApplicationContext(replica.context).configureClient()
			.responseTimeout(Duration.ofSeconds(30)).build()
		return { path ->
			val result = client.get().uri(path).exchange().expectBody().returnResult()
			"${result.status.value()} ${result.responseBody?.decodeToString().orEmpty()}"
		}
	}

	private fun mvc(replica: Replica): (String) -> String {
		val mvc = MockMvcBuilders.standaloneSetup(replica.bean(Handlers::class.java))
			.setHandlerExceptionResolvers(replica.bean(HandlerExceptionResolver::class.java))
			.build()
		return { path ->
			val started = mvc.perform(MockMvcRequestBuilders.get(path)).andReturn()
			started.getAsyncResult(30_000)
			val response = mvc.perform(MockMvcRequestBuilders.asyncDispatch(started)).andReturn().response
			"${response.status} ${response.contentAsString}"
		}
	}

	open class Service {
		@LeaderOnly
		open suspend fun suspending(): String? = "done"

		@LeaderOnly
		open fun blocking(): String? = "done"
	}

	class Relay(private val service: Service) {
		suspend fun suspending() = withContext(Dispatchers.Default) { service.suspending() }

		suspend fun blocking() = withContext(Dispatchers.IO) { service.blocking() }
	}

	@RestController
	class Unguarded(private val relay: Relay) {
		@GetMapping("/suspending")
		suspend fun suspending() = relay.suspending()

		@GetMapping("/blocking")
		suspend fun blocking() = relay.blocking()
	}

	@EnableWebFlux
	class Reactive

	@LeaderOnly
	@RestController
	open class Handlers(private val leadership: Leadership, private val election: TestLeadership) {

		@GetMapping("/text")
		open suspend fun text(): String = withContext(Dispatchers.IO) {
			if (leadership.termOfCall().isPresent) "in a term" else "in none"
		}

		@GetMapping("/unit")
		open suspend fun unit() {
			delay(1)
		}

		@GetMapping("/events", produces = ["text/event-stream"])
		open fun events(): Flow<String> = flow {
			emit("first")
			leadership.stepDown()
			awaitCancellation()
		}

		@GetMapping("/lose")
		open suspend fun lose(): String {
			CompletableFuture.runAsync { election.lose() }
			awaitCancellation()
		}

		@LeaderOnly(key = "#tenant")
		@GetMapping("/tenants/{tenant}")
		open suspend fun ofTenant(@PathVariable tenant: String): String? = tenant

	}

}
