package io.leaderelection.harness;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/**
 * Gives each test an {@link Arena}, and fails it if two replicas ever led at once.
 */
public abstract class ArenaSuite {

	protected Arena arena;

	@BeforeEach
	void openArena(TestInfo test) {
		this.arena = new Arena();
		System.out.println(test.getDisplayName() + " keeps its logs in target/work/" + this.arena.namespace);
	}

	@AfterEach
	void closeArena() {
		if (this.arena != null) {
			this.arena.close();
		}
	}

}
