package io.leaderelection.queue.rules;

import java.util.Map;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class BoardTests {

	@Test
	void hasAFixedStoredForm() {
		Board board = new Board("6 2\nother 5:kept");
		board.post("my queue", "shop/a b:é\n", true);
		board.post("my queue", "", false);
		assertThat(board.text()).isEqualTo("7 2\nother 5:kept\nmy+queue 7:shop%2Fa+b%3A%C3%A9%0A 7:");
		assertThat(new Board(board.text()).keysOf("my queue")).isEqualTo(Map.of("shop/a b:é\n", 7L, "", 7L));
	}

	@Test
	void keepsHalfOfItsRoomForUnfinishedKeys() {
		Board board = new Board(null);
		IntStream.range(0, 5000).forEach((i) -> board.post("queue", "perhaps" + i, false));
		assertThat(board.text().length()).isBetween(Board.BYTES / 2 - 100, Board.BYTES / 2);
		IntStream.range(0, 5000).forEach((i) -> board.post("queue", "surely" + i, true));
		assertThat(board.text().length()).isBetween(Board.BYTES - 100, Board.BYTES);
		assertThat(new Board(board.text()).post("queue", "one too many to fit", true)).isFalse();
	}

	@Test
	void keepsAKeyThatWasPostedAgain() {
		Board board = new Board("3 1\nqueue 3:key");
		board.remove("queue", "key", 2);
		assertThat(board.isChanged()).isFalse();
		board.remove("queue", "key", 3);
		assertThat(board.text()).isEqualTo("4 1");
	}

	@Test
	void readsAroundDamage() {
		assertThat(new Board("what\n\nqueue x 1:%z 2:whole").keysOf("queue")).isEqualTo(Map.of("whole", 2L));
	}

}
