package io.leaderelection.queue.driver;

import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import io.leaderelection.election.rules.Reply;
import org.jspecify.annotations.Nullable;

/**
 * A queue's way to change the board in the Lease.
 */
@FunctionalInterface
public interface BoardStore {

	/**
	 * Begins one attempt, and does not wait for it.
	 * @param change is given the stored text, and gives the new one
	 * @param answered is called once, on another thread
	 */
	void change(UnaryOperator<@Nullable String> change, Consumer<Reply> answered);

}
