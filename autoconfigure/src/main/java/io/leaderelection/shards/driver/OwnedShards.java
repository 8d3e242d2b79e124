package io.leaderelection.shards.driver;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

import io.leaderelection.election.scope.Scope;
import io.leaderelection.shards.rules.KeyHash;
import org.jspecify.annotations.Nullable;

/**
 * The shards of one count whose work runs here. Any thread reads it without a lock.
 */
record OwnedShards(int count, AtomicReferenceArray<@Nullable Scope> scopes) {

	OwnedShards(int count) {
		this(count, new AtomicReferenceArray<>(count));
	}

	@Nullable Scope of(String key) {
		return this.scopes.get(KeyHash.shardOf(key, this.count));
	}

	/**
	 * Empty once the shard's work has stopped, which the rules hear of a little later.
	 */
	Optional<Scope> working(int shard) {
		return Optional.ofNullable(this.scopes.get(shard));
	}

	void add(Scope scope) {
		this.scopes.set(scope.shard(), scope);
	}

	/** Does nothing for a scope of another count. */
	void remove(Scope scope) {
		if (scope.shard() < this.count) {
			this.scopes.compareAndSet(scope.shard(), scope, null);
		}
	}

	List<Scope> all() {
		return IntStream.range(0, this.count).mapToObj(this.scopes::get).filter(Objects::nonNull).toList();
	}

}
