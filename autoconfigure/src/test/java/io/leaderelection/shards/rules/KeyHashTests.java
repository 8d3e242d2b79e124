package io.leaderelection.shards.rules;

import java.util.stream.IntStream;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class KeyHashTests {

	// These are a stored format: replicas of different releases share them.
	@ParameterizedTest
	@CsvSource({ "'', 64, 0", "billing, 64, 30", "tenant-1, 1024, 790", "Zürich, 7, 4", "billing, 1, 0" })
	void aKeyAlwaysHasTheSameShard(String key, int count, int shard) {
		assertThat(KeyHash.shardOf(key, count)).isEqualTo(shard);
	}

	@ParameterizedTest
	@CsvSource({ "tenant-%d, 64", "%d, 31", "%d000, 1024", "%08x-queue, 100" })
	void similarKeysSpreadEvenly(String pattern, int count) {
		int[] keys = new int[count];
		IntStream.range(0, 200 * count).forEach((i) -> keys[KeyHash.shardOf(pattern.formatted(i), count)]++);
		assertThat(IntStream.of(keys)).allSatisfy((inShard) -> assertThat(inShard).isBetween(130, 270));
	}

}
