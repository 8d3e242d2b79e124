package io.leaderelection.election.scope;

import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.BackOff;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.support.LogText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The states of one term of a shard. They are loaded one after another, each by a task,
 * before other work is admitted. They are unloaded in reverse, once all of it has ended.
 */
final class LoadedStates {

	private static final Logger logger = LoggerFactory.getLogger(LoadedStates.class);

	private final Scope scope;

	private final TermWork work;

	private final TaskSupervisor supervisor;

	private final Executor serialThread;

	/** Keeps the shard from moving until the last state is unloaded. */
	private final WorkPermit held;

	private final Deque<Loaded<?>> latestFirst = new ConcurrentLinkedDeque<>();

	LoadedStates(Scope scope, TermWork work, TaskSupervisor supervisor, Executor serialThread) {
		this.scope = scope;
		this.work = work;
		this.supervisor = supervisor;
		this.serialThread = serialThread;
		this.held = work.holdForState(this::unloadAll);
	}

	void load(List<NamedState<?>> remaining) {
		if (remaining.isEmpty()) {
			this.work.open();
			return;
		}
		NamedState<?> next = remaining.get(0);
		LeaderTask code = (term) -> {
			this.latestFirst.addFirst(loadOne(next));
			load(remaining.subList(1, remaining.size()));
		};
		this.supervisor.start(new SupervisedTask(new NamedTask(next.name(), () -> code, next.monitor()), this.scope,
				this.work, this.supervisor, next.code().timeout()), 0);
	}

	private <T> Loaded<T> loadOne(NamedState<T> state) throws Exception {
		return new Loaded<>(state, state.code().load(this.scope.shard(), this.work.stateTerm()));
	}

	@SuppressWarnings("unchecked")
	<T> T get(NamedState<T> state, String key) {
		if (this.work.termOfThisThread().isPresent()) {
			for (Loaded<?> loaded : this.latestFirst) {
				if (loaded.state().equals(state)) {
					return (T) loaded.value();
				}
			}
		}
		throw state.refusal(key);
	}

	/** Each is a call of its own, so that one which ends the JVM holds up no other. */
	private void unloadAll() {
		LongPredicate hasTime = this.supervisor.timeToUnload();
		List.copyOf(this.latestFirst).forEach((loaded) -> this.serialThread.execute(() -> unload(loaded, hasTime)));
		this.serialThread.execute(this.held::close);
	}

	private <T> void unload(Loaded<T> loaded, LongPredicate hasTime) {
		String name = "the unloading of " + loaded.state().name();
		try (WorkPermit ignored = Objects.requireNonNull(this.work.adoptThisThread(name))) {
			// A loss interrupts what may be writing, but not what cleans up after it.
			if (!this.work.isValid()) {
				this.work.shieldThisThread();
			}
			keepTrying(loaded, hasTime);
		}
		catch (Throwable ex) {
			logger.error("The state {}{} failed to unload, so what it had not saved is lost", loaded.state().name(),
					this.scope.ofShard(), ex);
		}
		this.latestFirst.removeFirst();
	}

	/** The state may hold the only copy of what clients were told is stored. */
	private <T> void keepTrying(Loaded<T> loaded, LongPredicate hasTime) throws Exception {
		BackOff waits = new BackOff(Timings.SECOND / 10, Timings.SECOND);
		while (true) {
			try {
				loaded.state().code().unload(loaded.value());
				return;
			}
			catch (Exception ex) {
				long wait = waits.next(0);
				if (!this.work.isValid() || !hasTime.test(wait)) {
					throw ex;
				}
				logger.warn("The state {}{} failed to unload, which is tried again in {} ms: {}", loaded.state().name(),
						this.scope.ofShard(), TimeUnit.NANOSECONDS.toMillis(wait), LogText.of(ex.toString()));
				if (Threads.await(() -> !this.work.isValid(), Duration.ofNanos(wait))) {
					throw ex;
				}
			}
		}
	}

	private record Loaded<T>(NamedState<T> state, T value) {
	}

}
