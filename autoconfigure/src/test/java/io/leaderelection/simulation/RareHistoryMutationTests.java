package io.leaderelection.simulation;

import java.nio.file.Path;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.commons.support.ReflectionSupport;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Shows that each of the {@link RareHistoryTests} still reaches the rule that it is
 * about.
 */
@Tag("slow")
@ExtendWith(NoLogs.class)
class RareHistoryMutationTests {

	@TempDir
	Path directory;

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~',
			textBlock = """
					aWatchIsKeptThroughSlowRenewals ~ Sharder ~ this.view.renewed(written.version(), now); ~ ; ~ the watch is replaced
					aMemberThatReturnsAfterItsReleaseCounts ~ KnownMembers ~ && seat != Seat.HELD ~ && true ~ a key has two owners
					aLongerLeaseIsWaitedOutAfterAnEditOfItsHolder ~ KnownMembers ~ Math.max(recorded, this.ownDuration) ~ this.ownDuration ~ a key has two owners
					aNewReplicaWhoseReadinessHasComeAndGonePassesItsProbe ~ Sharder ~ this.fitness.hasRelapsed() ~ false ~ the probe fails
					aTableThatIsLostAsATermBeginsWaitsForThatTerm ~ Planner ~ hasSeen(member, table.serial()) ~ hasSeen(member, 0) ~ shards are given
					aShardIsNotGivenAgainWhileAnOverlookedOwnerDrainsIt ~ Planner ~ held.contains(shard) || ~ heldBy(List.of(grant.owner())).contains(shard) && !this.known.isOver(grant.owner(), this.now) || ~ the shard is given again
					""")
	void aScriptFailsWithoutItsRule(String script, String type, String code, String mutation, String violation)
			throws Exception {
		Class<?> scripts = new Mutant(this.directory, type, code, mutation).loadClass(RareHistoryTests.class.getName());
		assertThatThrownBy(() -> ReflectionSupport.invokeMethod(scripts.getDeclaredMethod(script),
				ReflectionSupport.newInstance(scripts)))
			.isInstanceOf(AssertionError.class)
			.hasMessageContaining(violation);
	}

}
