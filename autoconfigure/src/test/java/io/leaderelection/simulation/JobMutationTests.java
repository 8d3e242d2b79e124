package io.leaderelection.simulation;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * As {@link MutationTests}, for the {@link JobSimulation}. The search begins at the seed
 * in the last column, and prints a later one that should replace it.
 */
@Tag("slow")
@ExtendWith(NoLogs.class)
class JobMutationTests {

	private static final int MOST_SEEDS = Integer.getInteger("mutation.seeds", 5000);

	@TempDir
	Path directory;

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~', quoteCharacter = '`',
			textBlock = """
					an owner reads the member Leases ~ ShardDriver ~ this.election.noteSources().show(changed.observation().lease()); ~ ; ~ a stored run is repeated ~ 1
					a release carries progress ~ NoteSources ~ || request.kind() == Request.Kind.RELEASE ~ || false ~ a stored run is repeated ~ 4
					so does the report that gives a shard back ~ SweepBook ~ this.left = this.left.merge(progressOf(over, false, now)); ~ ; ~ a stored run is repeated ~ 1
					a Lease keeps its former holder's spans ~ SweepBook ~ inTheLease.merge(this.left) ~ this.left ~ a stored run is repeated ~ 78
					the later span counts ~ Span ~ this.version > other.version ~ this.version < other.version ~ a stored run is repeated ~ 1
					the leader keeps a copy ~ KeyedScheduler ~ ? dispatcher.seen() ~ ? ((this.owner == Role.LEADER) ? dispatcher.seen() : KeyedProgress.NONE) ~ the job never began ~ 47
					a job begins for all shards at once ~ SweepBook ~ KeyedProgress.ofNewJob(now) ~ new KeyedProgress(KeyedProgress.ofNewJob(now).within(range), History.NONE) ~ a due time is lost ~ 6
					open runs are inherited ~ Sweep ~ inherited.runs() ~ List.<OpenRun>of() ~ a due time is lost ~ 1
					so is the cursor ~ Sweep ~ this.cursor = position + 1; ~ ; ~ a stored run is repeated ~ 30
					without keys, progress stands still ~ Sweep ~ this.index != null && !this.pause.lasts() && this.index.earliest() > now ~ (this.index == null || this.index.earliest() > now) ~ a due time is lost ~ 1
					a key that was busy is followed up ~ Sweep ~ due <= coveredAt(key.position()) ~ false ~ a due time is lost ~ 1
					a key with a bad schedule keeps its place ~ Sweep ~ this.open.parked() < MOST_PARKED ~ 99 < MOST_PARKED ~ a due time is lost ~ 3
					a run that was cut short is owed ~ KeyDispatcher ~ sweep.cutShort(this.start); ~ sweep.succeeded(this.start, 1); ~ a due time is lost ~ 1
					a running key is not queued ~ OpenRuns ~ runnable && !hasBegun(run) ~ true ~ a key overlaps itself ~ 1
					workers are limited ~ KeyDispatcher ~ this.busy >= this.job.concurrency() ~ false ~ more keys run at once ~ 1
					a failed run is retried ~ Retries ~ tries.failures() <= this.count ~ false ~ a due time is lost ~ 1
					but not for ever ~ Retries ~ tries.failures() <= this.count ~ true ~ retried too often ~ 1
					a late run is skipped ~ Sweep ~ if (isLate(run, rules, now)) ~ if (false) ~ it is too late ~ 1
					but not with the times after it ~ Sweep ~ Math.max(run.due(), oldestOnTime(rules, now) - 1) ~ now ~ a due time is lost ~ 1
					after two crashes, starts are stored first ~ Sweep ~ this.crashes >= CRASHES_BEFORE_CARE ~ false ~ kills each owner ~ 10
					a takeover is stored before any run ~ KeyDispatcher ~ !this.book.waitsForAWrite(owned) ~ true ~ kills each owner ~ 10
					a last chance has no other suspect beside it ~ Sweep ~ return !mustBeAnnounced(run) ~ return true ~ for another's deaths ~ 10
					a pause holds the keys ~ KeyDispatcher ~ setPaused(this.paused, now) ~ setPaused(false, now) ~ a paused job runs ~ 2
					its times are not made up ~ Pause ~ due > this.from && ~ false && ~ in a pause is made up ~ 2
					but earlier ones are ~ Pause ~ due > this.from && ~ true && ~ a due time is lost ~ 25
					an order for a key counts once ~ Sweep ~ this.orders = status.orders(); ~ ; ~ an order for a key is carried out twice ~ 5
					and waits for a run in progress ~ Sweep ~ run.withOrders(run.ordered(), true) ~ run ~ an order for a key is lost ~ 117
					a pause holds a fixed job ~ JobTerm ~ paused == known.held() ~ true ~ a paused job runs ~ 27
					whose times are not made up ~ JobTerm ~ this.rules.resume(known, now) ~ known.withHeld(false) ~ in a pause is made up ~ 28
					an order to run it counts once ~ JobBook ~ all.putAll(this.taken); ~ ; ~ an order is carried out twice ~ 2
					even in a pause ~ JobTerm ~ if (this.book.takeOrder()) ~ if (this.book.takeOrder() && !progress.held()) ~ an order is lost ~ 3
					""")
	void theSimulationFailsWithout(String rule, String type, String code, String mutation, String violation, long first)
			throws Exception {
		assumeTrue(Pattern.compile(System.getProperty("mutation.only", "")).matcher(rule).find());
		Method simulation = new Mutant(this.directory, type, code, mutation).loadClass(JobSimulation.class.getName())
			.getMethod("violation", long.class);
		Set<String> others = new TreeSet<>();
		for (long seed = first; seed < first + MOST_SEEDS; seed++) {
			String found = violation(simulation, seed);
			if (found.contains(violation)) {
				// The rule as it is must pass.
				JobSimulation.check(seed);
				if (seed != first) {
					System.out.println(rule + " = " + seed);
				}
				return;
			}
			others.add(found.replaceFirst(":.*", ""));
		}
		fail("No seed ends in '%s', but some in %s", violation, others);
	}

	private static String violation(Method simulation, long seed) throws IllegalAccessException {
		try {
			return Objects.toString(simulation.invoke(null, seed), "");
		}
		catch (InvocationTargetException ex) {
			return ex.getCause().toString();
		}
	}

}
