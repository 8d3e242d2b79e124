package io.leaderelection.election.concurrent;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

import io.leaderelection.election.rules.BackOff;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.driver.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

class ThreadsTests {

	// A thread that rested its usual second each time would need minutes.
	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void theLoopsThreadRestsNoLongerThanItsNextDeadlineOrWakeUp(boolean byDeadline) {
		long now = 1000 * Timings.SECOND;
		AtomicInteger turns = new AtomicInteger();
		Loop loop = new Loop();
		LoopThread thread = new LoopThread(loop, () -> now, Threads.named("test"));
		loop.add(new Loop.Machine() {

			@Override
			public OptionalLong step() {
				if (!byDeadline) {
					thread.wake();
					// As a lock does, this uses up the permit that the wake-up left.
					LockSupport.parkNanos(1);
				}
				return (turns.incrementAndGet() < 200) ? OptionalLong.of(byDeadline ? now + 1 : 2 * now)
						: OptionalLong.empty();
			}

			@Override
			public OptionalLong crashed(Throwable cause) {
				return OptionalLong.empty();
			}

		});
		thread.letJvmExit();
		await(() -> turns.get() == 200);
	}

	@Test
	void aWaitSaysWhetherItsConditionCame() {
		assertThat(Threads.await(() -> true, Duration.ZERO)).isTrue();
		assertThat(Threads.await(() -> false, Duration.ofMillis(1))).isFalse();
	}

	@Test
	void aFlushThatIsInterruptedIsNoSuccess() {
		Thread.currentThread().interrupt();
		assertThat(Threads.flush((task) -> {
		}, Duration.ofHours(1))).isFalse();
		assertThat(Thread.interrupted()).isTrue();
	}

	@Test
	void aThreadKeepsNoJvmAliveAndTakesNothingFromItsMaker() {
		ClassLoader loader = ClassLoader.getPlatformClassLoader();
		assertThat(Threads.named("test", loader).newThread(null)).returns(true, Thread::isDaemon)
			.returns(loader, Thread::getContextClassLoader);
	}

	@Test
	void aBackOffDoublesUpToAMinuteAndALongRunResetsIt() {
		BackOff backOff = new BackOff(20 * Timings.SECOND, 60 * Timings.SECOND);
		assertThat(LongStream.of(0, 0, 60, 61).map((ran) -> backOff.next(ran * Timings.SECOND) / Timings.SECOND))
			.containsExactly(20L, 40L, 60L, 20L);
	}

}
