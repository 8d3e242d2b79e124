package io.leaderelection.election.concurrent;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class LoopTests {

	private final Loop loop = new Loop();

	private final List<String> steps = new ArrayList<>();

	/** A machine that asks to be woken at these times, and crashes at a negative one. */
	private void add(String name, long... wakeTimes) {
		Iterator<Long> times = LongStream.of(wakeTimes).iterator();
		this.loop.add(new Loop.Machine() {

			@Override
			public OptionalLong step() {
				LoopTests.this.steps.add(name);
				OptionalLong next = times.hasNext() ? OptionalLong.of(times.next()) : OptionalLong.empty();
				if (next.orElse(0) < 0) {
					throw new StackOverflowError("pretended");
				}
				return next;
			}

			@Override
			public OptionalLong crashed(Throwable cause) {
				LoopTests.this.steps.add(name + " " + cause.getMessage());
				return OptionalLong.of(4);
			}

		});
	}

	@Test
	void severalMachinesShareItAndOnesCrashOrEndLeavesTheOthersRunning() {
		add("a", 5, -1);
		add("b", 3, 8, 9);
		assertThat(Stream.generate(this.loop::turn).limit(4)).containsExactly(OptionalLong.of(3), OptionalLong.of(4),
				OptionalLong.of(9), OptionalLong.empty());
		assertThat(this.steps).containsExactly("a", "b", "a", "a pretended", "b", "a", "b", "b");
	}

}
