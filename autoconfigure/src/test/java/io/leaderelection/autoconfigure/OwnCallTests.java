package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.function.Function;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import jakarta.annotation.PostConstruct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A bean that could run its own leader work on a follower stops startup.
 */
class OwnCallTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			Direct         | tick() is not leader work
			Transitive     | tick() is not leader work
			Lambda         | tick() is not leader work
			Reference      | the constructor is not leader work
			Anonymous      | tick() is not leader work
			Inner          | tick() is not leader work
			Alias          | tick() is not leader work
			Template       | start() is not leader work
			GuardedClass   | warmUp() is not leader work
			OtherKey       | tick() has another owner
			Checked        | a handover would not wait for it, even after isLeader()
			JobByHand      | trigger() is not leader work
			JobAndListener | @EventListener calls it on any replica
			JobAndCallback | lifecycle callback
			""")
	void isRefused(String type, String reason) throws Exception {
		runner(type).run((context) -> assertThat(context).getFailure()
			.rootCause()
			.hasMessageContainingAll(".work() of the bean", "would run on a follower", reason));
	}

	@ParameterizedTest
	@ValueSource(strings = { "FromLeaderWork", "ThroughItsProxy", "FromATask", "Accessors", "FinalCaller" })
	void starts(String type) throws Exception {
		runner(type).run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	@SuppressWarnings("unchecked")
	void aComposedFunctionPassesTheGuard() throws Exception {
		runner("Composable").run((context) -> {
			Function<String, String> composed = context.getBean(Function.class).andThen(String::valueOf);
			assertThat(composed.apply("order")).isEqualTo("order");
			context.getBean(TestLeadership.class).revoke();
			assertThat(composed.apply("order")).isEqualTo("null");
		});
	}

	private ApplicationContextRunner runner(String type) throws ClassNotFoundException {
		return Contexts.off()
			.withPropertyValues("leader-election.shards=4")
			.withBean(Class.forName(getClass().getName() + "$" + type));
	}

	static class Composable implements Function<String, String> {

		@Override
		@LeaderOnly
		public String apply(String order) {
			return order;
		}

	}

	static class Checked extends Guarded {

		void tick(Leadership leadership) {
			if (leadership.isLeader()) {
				work();
			}
		}

	}

	static class Guarded {

		@LeaderOnly
		void work() {
		}

		@LeaderOnly
		void work(long amount, Object note) {
		}

	}

	static class Direct extends Guarded {

		@Scheduled(fixedDelay = 1)
		void tick() {
			long[] amounts = { 1, 2 };
			work((amounts[0]++ > 0.5) ? amounts[1] << 2 : -1L, new StringBuilder("a" + amounts.length));
		}

	}

	static class Transitive extends Guarded {

		void tick() {
			prepare();
		}

		private void prepare() {
			finish(1L, this);
		}

		private static void finish(long count, Transitive bean) {
			bean.work();
		}

	}

	static class Lambda extends Guarded {

		void tick() {
			List.of(1L).forEach((amount) -> work(amount, "each"));
		}

	}

	static class Reference extends Guarded {

		final Runnable task = this::work;

	}

	static class Anonymous extends Guarded {

		Thread tick() {
			return new Thread() {

				@Override
				public void run() {
					work();
				}

			};
		}

	}

	static class Inner extends Guarded {

		Runnable tick() {
			return new Step();
		}

		class Step implements Runnable {

			@Override
			public void run() {
				List.of(1).forEach((each) -> work());
			}

		}

	}

	static class Alias extends Guarded {

		void tick(Guarded other) {
			Guarded chosen = (other == null) ? this : other;
			chosen.work();
		}

	}

	abstract static class Base {

		public void start() {
			work();
		}

		protected abstract void work();

	}

	static class Template extends Base {

		@Override
		@LeaderOnly
		protected void work() {
		}

	}

	@LeaderOnly
	static class GuardedClass {

		@PostConstruct
		private void warmUp() {
			work();
		}

		void work() {
		}

	}

	static class OtherKey extends Guarded {

		@LeaderOnly("billing")
		void tick() {
			work();
		}

	}

	static class JobByHand {

		@LeaderScheduled(cron = "-")
		void work() {
		}

		void trigger() {
			work();
		}

	}

	static class JobAndListener {

		@LeaderScheduled(cron = "-")
		@EventListener(String.class)
		void work() {
		}

	}

	static class JobAndCallback {

		@LeaderScheduled(cron = "-")
		@PostConstruct
		void work() {
		}

	}

	static class FromLeaderWork extends Guarded {

		@LeaderScheduled(cron = "-")
		void job() {
			List.of(1).forEach((each) -> step());
		}

		protected void step() {
			helper();
		}

		private void helper() {
			work();
		}

	}

	static class ThroughItsProxy extends Guarded {

		@Lazy
		@Autowired
		ThroughItsProxy self;

		void tick(Guarded other) {
			this.self.work(hashCode(), this);
			List.of(1).forEach((each) -> this.self.work());
			other.work(1L, this);
		}

	}

	static class FromATask extends Guarded {

		LeaderTask task() {
			return (term) -> work();
		}

	}

	@LeaderOnly
	static class Accessors {

		private int size;

		Accessors() {
			setSize(1);
		}

		void setSize(int size) {
			this.size = size;
		}

		int[] getSizes() {
			return new int[] { this.size };
		}

	}

	static class FinalCaller extends Guarded {

		final void tick() {
			work();
		}

	}

}
