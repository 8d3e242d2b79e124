package io.leaderelection.bakery;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.ShardState;
import io.leaderelection.Term;
import io.leaderelection.test.TestCluster;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

import static org.assertj.core.api.Assertions.assertThat;

class ShardStateClusterTests {

	@Test
	void aStateIsSavedBeforeItsShardMovesButNotAfterALoss() {
		Diary diary = new Diary(new CopyOnWriteArrayList<>());
		try (TestCluster cluster = TestCluster.of(Pantry.class)
			.withBean("diary", diary)
			.withProperties("spring.main.web-application-type=none", "leader-election.shards=1",
					"leader-election.on-lost=recover")
			.start(3)) {
			diary.lines().clear();
			cluster.ownerOf("flour").stop();
			cluster.awaitSettled();
			assertThat(diary.lines()).containsExactly("saved", "loaded");

			diary.lines().clear();
			cluster.ownerOf("flour").cutOff();
			cluster.advance(Duration.ofSeconds(30));
			cluster.awaitSettled();
			assertThat(diary.lines()).containsExactly("dropped", "loaded");
		}
	}

	record Diary(List<String> lines) {
	}

	@EnableAutoConfiguration
	static class Pantry {

		@Bean
		ShardState<Term> stock(Diary diary) {
			return ShardState.of((shard, term) -> {
				diary.lines().add("loaded");
				return term;
			}, (term) -> diary.lines().add(term.isValid() ? "saved" : "dropped"));
		}

	}

}
