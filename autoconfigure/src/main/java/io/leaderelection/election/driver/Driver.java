package io.leaderelection.election.driver;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.EventListeners;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TaskSupervisor;
import org.jspecify.annotations.Nullable;

/**
 * Runs one state machine on the loop, from its start to its end, and answers for the work
 * of the scopes that the machine gives terms to.
 *
 * @param <I> what the machine can be told
 */
public abstract class Driver<I> implements Loop.Machine, Scope.Owner {

	private static final int MOST_NAMES = 10;

	protected final Context context;

	private final Queue<I> inbox = new ConcurrentLinkedQueue<>();

	private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

	private volatile @Nullable Throwable fault;

	private volatile boolean stopped;

	/** Set once the machine has crashed. */
	private OptionalLong haltAt = OptionalLong.empty();

	protected Driver(Context context) {
		this.context = context;
	}

	/** Steps the machine, and says when to do so again, or that it has ended. */
	protected abstract OptionalLong advance();

	/** At least those whose work runs. */
	public abstract List<Scope> scopes();

	/** Tells whoever must know that the machine has crashed. */
	protected abstract void reportCrash(Throwable cause);

	/** Tidies up after the last step, and then completes {@link #ended}. */
	protected abstract void finish();

	/** Passes on what observers have found out, from any thread. */
	public abstract void tell(Input.Finding finding);

	/** Begins to give every term back, for good. */
	public abstract void shutDown();

	/** As {@link #shutDown}, but goes on following until that is called. */
	public void leave() {
		shutDown();
	}

	/** Whether it has given every term back, for good. */
	public boolean hasLeft() {
		return this.ended.isDone();
	}

	/** Called on the loop after each step of the election that this one accompanies. */
	protected void follow(ElectionStatus election) {
	}

	@Override
	public final OptionalLong step() {
		Throwable failure = this.fault;
		if (failure != null) {
			return crashed(failure);
		}
		OptionalLong wakeAt = advance();
		return wakeAt.isPresent() ? wakeAt : end();
	}

	/** The rules can no longer be trusted, so the terms end as in a loss without them. */
	@Override
	public final OptionalLong crashed(Throwable cause) {
		long now = this.context.platform().now();
		if (this.haltAt.isEmpty()) {
			this.fault = cause;
			List<LeaseTerm> terms = working().stream()
				.map((scope) -> Objects.requireNonNull(scope.work()).term())
				.toList();
			// A term that has ended already may have used up its margin.
			this.haltAt = OptionalLong
				.of(now + (terms.stream().allMatch(LeaseTerm::isValid) ? timings().lastMoment() : 0));
			terms.forEach(LeaseTerm::end);
			abandon(cause);
		}
		if (this.context.settings().afterLoss().halts()) {
			if (isWorking() && now < this.haltAt.getAsLong()) {
				return this.haltAt;
			}
			halt();
		}
		return end();
	}

	private void abandon(Throwable cause) {
		try {
			for (Scope scope : working()) {
				revoke(scope, Reason.LOST, "the election loop died");
				scope.interrupt(Urgency.LOSS);
			}
		}
		catch (Throwable ex) {
			// As when no thread can be made. The work may never have been told to stop.
			cause.addSuppressed(ex);
		}
		try {
			reportCrash(cause);
		}
		catch (Throwable ex) {
			cause.addSuppressed(ex);
		}
	}

	protected void revoke(Scope scope, Reason reason, String cause) {
		scope.revoke(reason);
	}

	/**
	 * Ends the process if work still runs, since a successor may soon start beside it.
	 */
	protected final void halt() {
		List<Scope> working = working();
		if (!working.isEmpty()) {
			this.context.platform()
				.halt("Halting, because " + this.context.settings().lease()
						+ " is lost and another replica may start the work that still runs here: " + describe(working));
		}
	}

	protected static String describe(List<Scope> scopes) {
		return scopes.stream().limit(MOST_NAMES).map(Scope::describeWork).collect(Collectors.joining("; "))
				+ ((scopes.size() > MOST_NAMES) ? "; and the work of " + (scopes.size() - MOST_NAMES) + " more shards"
						: "");
	}

	private OptionalLong end() {
		this.stopped = true;
		finish();
		return OptionalLong.empty();
	}

	public final void post(I input) {
		postQuietly(input);
		this.context.loop().wake();
	}

	/** For an input that can wait for the loop's next turn. */
	protected final void postQuietly(I input) {
		if (!this.stopped) {
			this.inbox.add(input);
		}
	}

	/** What has been posted and not yet taken. */
	protected final Collection<I> posted() {
		return this.inbox;
	}

	protected final List<I> takeInputs() {
		List<I> inputs = new ArrayList<>();
		for (I input = this.inbox.poll(); input != null; input = this.inbox.poll()) {
			inputs.add(input);
		}
		return inputs;
	}

	/** Says that a part which the machine depends on has died. */
	public final void fail(Throwable cause) {
		this.fault = cause;
		this.context.loop().wake();
	}

	final boolean hasCrashed() {
		return this.fault != null;
	}

	final boolean hasStopped() {
		return this.stopped;
	}

	final boolean isWorking() {
		return !working().isEmpty();
	}

	private List<Scope> working() {
		return scopes().stream().filter(Scope::isWorking).toList();
	}

	public final CompletableFuture<@Nullable Void> ended() {
		return this.ended;
	}

	public final Timings timings() {
		return this.context.settings().timings();
	}

	/**
	 * What the drivers of one start of an election share.
	 *
	 * @param observerThread where to log, which the loop must not
	 */
	public record Context(ElectionSettings settings, Platform platform, Platform.LoopControl loop,
			EventListeners listeners, TaskSupervisor supervisor, Executor observerThread, TermHistory history) {
	}

}
