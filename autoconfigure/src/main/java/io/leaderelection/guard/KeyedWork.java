package io.leaderelection.guard;

import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * The bean that tells the guard which term a call with a key belongs to.
 */
public interface KeyedWork {

	/** The work of the key's shard, if some may be running here. */
	@Nullable TermWork workOf(String key);

}
