package io.leaderelection.shardrecorder;

import java.util.ArrayList;
import java.util.List;

import io.leaderelection.LeaderOnly;
import io.leaderelection.ShardState;
import io.leaderelection.Term;
import io.leaderelection.recorder.RecordedWrites;

import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Added to an application from outside. It keeps keyed writes in memory, and saves them,
 * to its output, only when their shard is unloaded.
 */
@RestController
public class RecordedCarts {

	public static final String SAVED = "Saved the item ";

	private final ShardState<Cart> carts;

	public RecordedCarts(ShardState<Cart> carts) {
		this.carts = carts;
	}

	@Bean
	static ShardState<Cart> carts() {
		return ShardState.of((shard, term) -> new Cart(shard, term, new ArrayList<>()), Cart::save);
	}

	@LeaderOnly(key = "#tenant")
	@PostMapping("/carts/{tenant}/{item}")
	public Receipt add(@PathVariable String tenant, @PathVariable String item) {
		System.out.println(RecordedWrites.MARK + item);
		return this.carts.get(tenant).add(item);
	}

	public record Cart(int shard, Term term, List<String> items) {

		synchronized Receipt add(String item) {
			this.items.add(item);
			return new Receipt(System.getenv("HOSTNAME"), this.shard, this.term.fencingToken(), this.items.size());
		}

		synchronized void save() {
			if (this.term.isValid()) {
				this.items.forEach((item) -> System.out.println(SAVED + item));
			}
		}

	}

	public record Receipt(String pod, int shard, long fencingToken, long number) {
	}

}
