package io.leaderelection.election.scope;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

import io.leaderelection.ShardState;
import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;

/**
 * The starter's way into a {@link ShardState}. It goes by reflection, since whatever
 * another package can call, an application can call too.
 *
 * @param <T> the state of one shard
 */
public final class ShardStateAccess<T> {

	private final ShardState<T> state;

	public ShardStateAccess(ShardState<T> state) {
		this.state = state;
	}

	/** A test's mock has no fields, and so nothing to load. */
	public boolean isMock() {
		return field("loader") == null;
	}

	T load(int shard, Term term) throws Exception {
		ShardState.Loader<T> loader = read("loader");
		return loader.load(shard, term);
	}

	void unload(T loaded) throws Exception {
		ShardState.Unloader<T> unloader = read("unloader");
		unloader.unload(loaded);
	}

	Duration timeout() {
		return read("timeout");
	}

	/** Says what is to answer {@link ShardState#get}. */
	public void bind(Function<String, T> byKey) {
		AtomicReference<Function<String, T>> answerer = read("byKey");
		answerer.set(byKey);
	}

	@SuppressWarnings({ "unchecked", "TypeParameterUnusedInFormals" })
	private <V> V read(String name) {
		return (V) Objects.requireNonNull(field(name));
	}

	private @Nullable Object field(String name) {
		try {
			Field field = ShardState.class.getDeclaredField(name);
			field.setAccessible(true);
			return field.get(this.state);
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
