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

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * As {@link MutationTests}, for the {@link JobSimulation}. The last column names a
 * {@link JobStory}, or the seed at which the search begins. It prints a later one that
 * should replace it.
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
					a release carries progress ~ NoteSources ~ || request.kind() == Request.Kind.RELEASE ~ || false ~ a stored run is repeated ~ 5
					so does the report that gives a shard back ~ SweepBook ~ this.left = this.left.merge(progressOf(over, nextVersion(now), false)); ~ ; ~ a stored run is repeated ~ 5
					a Lease keeps its former holder's spans ~ SweepBook ~ inTheLease.merge(this.left) ~ this.left ~ a stored run is repeated ~ SEAT_TAKEN_OVER
					the later span counts ~ Span ~ this.version > other.version ~ this.version < other.version ~ a stored run is repeated ~ 6
					the leader keeps a copy ~ KeyedScheduler ~ ? dispatcher.seen() ~ ? ((this.owner == Role.LEADER) ? dispatcher.seen() : KeyedProgress.NONE) ~ a due key waits while a worker is free ~ SHARDS_TURNED_OFF
					a job begins for all shards at once ~ SweepBook ~ KeyedProgress.ofNewJob(now) ~ new KeyedProgress(KeyedProgress.ofNewJob(now).within(range), History.NONE) ~ a due time is lost ~ 34
					open runs are inherited ~ Sweep ~ inherited.runs() ~ List.<OpenRun>of() ~ a due time is lost ~ 4
					so is the cursor ~ Sweep ~ this.pass.coveredAt(edges[i - 1]) ~ this.pass.covered() ~ a stored run is repeated ~ 20
					without keys, progress stands still ~ Sweep ~ moves() && earliest() > time ~ earliest() > time ~ a due time is lost ~ 1
					a key that was busy is followed up ~ Ledger ~ follow(key, run.covered(), run.redoUntil()); ~ ; ~ a due time is lost ~ 1
					a key with a bad schedule keeps its place ~ Ledger ~ key.rules() == null || (since > passed ~ (since > passed ~ a due time is lost ~ 3
					a run that was cut short is owed ~ KeyDispatcher ~ sweep.cutShort(this.start); ~ sweep.succeeded(this.start, 1); ~ a due time is lost ~ 6
					a running key is not queued ~ OpenRuns ~ runnable && run.isOwed() && !hasBegun(run) ~ run.isOwed() && (runnable || hasBegun(run)) ~ a key overlaps itself ~ 2
					a failed run is retried ~ Retries ~ tries.failures() <= this.count ~ false ~ a due time is lost ~ 1
					but not for ever ~ Retries ~ tries.failures() <= this.count ~ true ~ a run is retried too often ~ 1
					a late run is skipped without the times after it ~ Sweep ~ oldestOnTime(rules, now) - 1 ~ now ~ a due time is lost ~ 1
					after two crashes, starts are stored first ~ Sweep ~ this.crashes >= CRASHES_BEFORE_CARE ~ false ~ a run kills each owner in turn ~ POISON
					a takeover is stored before any run ~ KeyDispatcher ~ !this.book.waitsForAWrite(owned) ~ true ~ a run kills each owner in turn ~ 10
					two deaths give no run up ~ AttemptCounts ~ this.deaths >= Retries.MOST_DEATHS ~ this.deaths >= 2 ~ a run is given up before its third death ~ 20
					a last chance has no other suspect beside it ~ Sweep ~ !run.isOnItsLastChance() ~ true ~ a run is given up for another's deaths ~ 10
					a pause holds the keys ~ KeyOrders ~ setPaused(this.paused, now) ~ setPaused(false, now) ~ a paused job runs a key ~ 3
					its times are not made up ~ Pause ~ due > this.from && ~ false && ~ a key's time that passed in a pause is made up ~ 3
					but earlier ones are ~ Pause ~ due > this.from && ~ true && ~ a due time is lost ~ 25
					an order for a key counts once ~ Sweep ~ this.orders = status.orders(); ~ ; ~ an order for a key is carried out twice ~ 8
					and waits for a run in progress ~ Ledger ~ run.withOrders(run.ordered(), true) ~ run ~ an order for a key is lost ~ SECOND_ORDER
					no key waits for another's retry ~ Sweep ~ passTime(awaited, now) && moves() ~ passTime(awaited, now) && moves() && this.open.queue(true).isEmpty() ~ a due key waits while a worker is free ~ 5
					nor for a suspect ~ Sweep ~ return knowsItsKeys() && !this.ledger.pause.lasts(); ~ return knowsItsKeys() && !this.ledger.pause.lasts() && !this.open.suspects(0).any(); ~ a due key waits while a worker is free ~ 20
					what the Lease has no room for is redone ~ Span ~ run.owedAfter() < this.covered ~ false ~ a due time is lost ~ 29
					a new key counts from the answer before ~ Sweep ~ this.ledger.follow(key, this.askedAt, 0); ~ ; ~ a due time is lost ~ KEY_ADDED
					the keys are read before a handover ~ KeyDispatcher ~ work.whenDrainBegins(() -> this.reader.readBeforeHandover(work)); ~ ; ~ a due time is lost ~ KEY_ADDED_BEFORE_A_HANDOVER
					and before an order is refused ~ KeyOrders ~ owned.lastReading <= this.doubted.getOrDefault(identity, Long.MAX_VALUE) ~ false ~ an order for a key that exists is refused ~ NEW_KEY_ORDERED
					what is due at a reading waits for it ~ Sweep ~ (earliest() <= awaited) ~ false ~ a removed key runs ~ KEY_REMOVED
					an empty answer is doubted ~ KeyDispatcher ~ doubted && sweep.hasKeys() ~ false ~ a due time is lost ~ 1
					a key can ask for each missed time ~ Ledger ~ Objects.requireNonNull(key.rules()).each() || due <= redoUntil ~ due <= redoUntil ~ a due time is lost ~ 1
					even those of a pause ~ Ledger ~ this.pause.hides(due) && !rules.each() ~ this.pause.hides(due) ~ a due time is lost ~ 3
					a receipt travels with its key ~ Sweep ~ inherited.receipts() ~ List.<Receipt>of() ~ an order for a key is carried out twice ~ 11
					a rerun is not merged with another run ~ Ledger ~ due == null || due == run.due() ~ true ~ a rerun is lost ~ 1
					a pause holds a fixed job ~ ProgressReview ~ paused == known.held() ~ true ~ a paused job runs ~ 3
					whose times are not made up ~ ProgressReview ~ this.rules.resume(known, now) ~ known.withHeld(false) ~ a time that passed in a pause is made up ~ 3
					an order to run it counts once ~ OwedRun ~ new HashMap<>(this.taken) ~ new HashMap<>() ~ an order is carried out twice ~ 1
					each time has a run ~ JobRules ~ (this.catchUp == CatchUp.EACH) ? started.next() ~ false ? started.next() ~ a night is lost ~ 1
					even one of a pause ~ JobRules ~ if (this.catchUp == CatchUp.EACH) { ~ if (false) { ~ a night is lost ~ 1
					a rerun waits until it is stored ~ JobTerm ~ run.isByOrder() ? () -> putOff ~ false ? () -> putOff ~ a rerun starts before it is stored ~ 1
					its order stays until it is over ~ JobOrders ~ OVER.equals(notes.get(noteOf(order))) ~ notes.containsKey(noteOf(order)) ~ an order that is over stays in the Lease ~ 1
					""")
	void theSimulationFailsWithout(String rule, String type, String code, String mutation, String violation,
			String where) throws Exception {
		assumeTrue(Pattern.compile(System.getProperty("mutation.only", "")).matcher(rule).find());
		Mutant mutant = new Mutant(this.directory, type, code, mutation);
		if (!where.matches("\\d+")) {
			assertThat(JobStory.violation(where)).as("with the rule").isNull();
			assertThat(broken(mutant.loadClass(JobStory.class.getName()).getMethod("violation", String.class), where))
				.isEqualTo(violation);
			return;
		}
		Method simulation = mutant.loadClass(JobSimulation.class.getName()).getMethod("violation", long.class);
		long first = Long.parseLong(where);
		Set<String> others = new TreeSet<>();
		for (long seed = first; seed < first + MOST_SEEDS; seed++) {
			String broken = broken(simulation, seed);
			if (broken.equals(violation)) {
				// The rule as it is must pass.
				JobSimulation.check(seed);
				if (seed != first) {
					System.out.println(rule + " = " + seed);
				}
				return;
			}
			others.add(broken);
		}
		fail("No seed ends in '%s', but some in %s", violation, others);
	}

	/** The invariant's whole name, without the details after it. */
	private static String broken(Method simulation, Object where) throws IllegalAccessException {
		try {
			return Objects.toString(simulation.invoke(null, where), "").replaceFirst("(?s):.*", "");
		}
		catch (InvocationTargetException ex) {
			return ex.getCause().getClass().getName();
		}
	}

}
