package io.leaderelection.shards.driver;

import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.election.driver.Driver;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionDriver;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.scope.NamedState;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.shards.rules.KeyHash;
import io.leaderelection.shards.rules.ShardInput;
import io.leaderelection.shards.rules.ShardStatus;
import org.jspecify.annotations.Nullable;

/**
 * A replica's shards, through any number of starts and stops of its election.
 */
public final class Sharding implements Shards {

	private final Election election;

	private final Set<KeyTask> keyTasks = ConcurrentHashMap.newKeySet();

	private volatile @Nullable ShardDriver driver;

	private volatile OwnedShards scopes;

	private volatile ShardStatus status;

	private volatile boolean acceptsTraffic = true;

	/**
	 * Creates shards of which none is owned.
	 * @param count what to show until the election starts
	 */
	public Sharding(int count, Election election) {
		this.election = election;
		this.scopes = new OwnedShards(count);
		this.status = ShardStatus.beforeStart(count);
	}

	/** Makes the driver for an election that is about to start. */
	public Driver<?> drive(ShardSetup setup, Driver.Context context, ElectionDriver election) {
		this.scopes = new OwnedShards(setup.settings().count());
		show(ShardStatus.beforeStart(setup.settings().count()));
		setup.states().forEach(this::bind);
		ShardDriver next = new ShardDriver(setup, context, election, this);
		this.driver = next;
		return next;
	}

	private <T> void bind(NamedState<T> state) {
		state.code().bind((key) -> {
			Scope scope = this.scopes.of(key);
			if (scope == null) {
				throw state.refusal(key);
			}
			return scope.stateOf(state, key);
		});
	}

	/** Whether the shard is held here, but does no work because a load has failed. */
	public boolean failsToLoad(int shard) {
		return this.election.failingTasks()
			.stream()
			.anyMatch((failure) -> failure.task().isLoad() && failure.task().scope().shard() == shard);
	}

	@Override
	public int count() {
		return this.scopes.count();
	}

	@Override
	public int shardOf(String key) {
		return KeyHash.shardOf(checked(key), count());
	}

	@Override
	public SortedSet<Integer> owned() {
		SortedSet<Integer> owned = new TreeSet<>();
		for (Scope scope : this.scopes.all()) {
			TermWork work = scope.work();
			if (work != null && work.isOpen()) {
				owned.add(scope.shard());
			}
		}
		return Collections.unmodifiableSortedSet(owned);
	}

	@Override
	public Leadership leadershipOf(String key) {
		return new KeyLeadership(this, checked(key));
	}

	@Override
	public Registration run(String key, LeaderTask task) {
		KeyTask keyed = new KeyTask(checked(key), Objects.requireNonNull(task, "The task must not be null"));
		this.keyTasks.add(keyed);
		Scope scope = this.scopes.of(key);
		ShardDriver current = this.driver;
		if (scope != null && current != null) {
			keyed.startIn(scope, current.monitor());
		}
		return () -> {
			this.keyTasks.remove(keyed);
			keyed.close();
		};
	}

	private static String checked(String key) {
		return Objects.requireNonNull(key, "A shard's key must not be null");
	}

	void startKeyTasks(Scope scope, WorkMonitor monitor) {
		OwnedShards current = this.scopes;
		this.keyTasks.stream()
			.filter((keyed) -> scope.equals(current.of(keyed.key())))
			.forEach((keyed) -> keyed.startIn(scope, monitor));
	}

	/** The work of the key's shard here, until all of it has stopped. */
	public @Nullable TermWork workOf(String key) {
		Scope scope = this.scopes.of(key);
		return (scope != null) ? scope.work() : null;
	}

	public Optional<Signature> signatureOfOwner(String key) {
		ShardStatus current = this.status;
		return current.signatureOfOwner(KeyHash.shardOf(key, current.count()));
	}

	/** Hands the key's shard over, and lets the others go first. */
	void stepDown(String key) {
		ShardDriver current = this.driver;
		if (current != null) {
			stepDown(key, current.timings().headStart());
		}
	}

	/**
	 * Hands the key's shard over, if it is led here.
	 * @param backOff for how many nanoseconds not to take it back, unless it is
	 * {@linkplain #welcome welcomed}
	 */
	public void stepDown(String key, long backOff) {
		Scope scope = this.scopes.of(key);
		if (scope != null) {
			scope.stepDown(backOff);
		}
	}

	/** Ends the back-off of the key's shard. */
	public void welcome(String key) {
		ShardDriver current = this.driver;
		if (current != null) {
			current.post(new ShardInput.Welcome(shardOf(key)));
		}
	}

	public ShardStatus status() {
		return this.status;
	}

	/**
	 * Whether the application is ready, but the leader cannot know that yet. Kubernetes
	 * must not delete an old replica meanwhile: its shards would go to a third, and then
	 * move again.
	 */
	public boolean isJoining() {
		return this.acceptsTraffic && this.status.joining();
	}

	void setAcceptsTraffic(boolean acceptsTraffic) {
		this.acceptsTraffic = acceptsTraffic;
	}

	void show(ShardStatus next) {
		if (next.count() != this.scopes.count()) {
			this.scopes = new OwnedShards(next.count());
		}
		this.status = next;
	}

	Election election() {
		return this.election;
	}

	OwnedShards ownedShards() {
		return this.scopes;
	}

}
