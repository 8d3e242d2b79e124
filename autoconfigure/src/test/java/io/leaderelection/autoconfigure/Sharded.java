package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.leaderelection.shards.rules.KeyHash;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;

/**
 * Contexts with four shards and the election off.
 */
final class Sharded {

	/** One key of each shard, by the shard's number. */
	static final List<String> KEYS = IntStream.range(0, 4)
		.mapToObj((shard) -> IntStream.range(0, 100)
			.mapToObj((number) -> "key" + number)
			.filter((key) -> KeyHash.shardOf(key, 4) == shard)
			.findFirst()
			.orElseThrow())
		.toList();

	private Sharded() {
	}

	static ApplicationContextRunner context() {
		return Contexts.off().withPropertyValues("leader-election.shards=4");
	}

	static String key(int shard) {
		return KEYS.get(shard);
	}

	static String keyApartFrom(String other) {
		return key((KeyHash.shardOf(other, 4) + 1) % 4);
	}

	static <T> ApplicationContextInitializer<ConfigurableApplicationContext> on(Class<T> type, Consumer<T> listener) {
		return (context) -> context.addApplicationListener((event) -> {
			if (event instanceof PayloadApplicationEvent<?> wrapper && type.isInstance(wrapper.getPayload())) {
				listener.accept(type.cast(wrapper.getPayload()));
			}
		});
	}

}
