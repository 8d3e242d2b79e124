package io.leaderelection.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * Shows that the simulation has teeth. Each case compiles the source with one rule taken
 * out, and expects a seed to catch it that the real source passes. The rules are those
 * against an overlap and against work that is lost or stops, not those of where a shard
 * is best placed.
 * <p>
 * The seed that last did is tried first. A change of the rules or of the simulation gives
 * seeds other stories, and the search is slow. So copy the seeds that a run has left in
 * {@code target} over the ones in {@code src/test/resources}.
 */
@Tag("slow")
@ExtendWith(NoLogs.class)
class MutationTests {

	private static final int MOST_SEEDS = Integer.getInteger("mutation.seeds", 100_000);

	private static final Path RECORDED = Path.of("src/test/resources/mutation-seeds.txt");

	private static final Pattern WANTED = Pattern.compile(System.getProperty("mutation.only", ""));

	private static final SortedMap<String, Long> seeds = new TreeMap<>();

	@TempDir
	Path directory;

	@BeforeAll
	static void readSeeds() throws IOException {
		Files.readAllLines(RECORDED)
			.stream()
			.map((line) -> line.split(" = "))
			.forEach((line) -> seeds.put(line[0], Long.valueOf(line[1])));
	}

	@AfterEach
	void writeSeeds() throws IOException {
		Files.write(Path.of("target").resolve(RECORDED.getFileName()),
				seeds.entrySet().stream().map((seed) -> seed.getKey() + " = " + seed.getValue()).toList());
	}

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~',
			textBlock = """
					writes are compare-and-set ~ ApiServer ~ !Objects.equals(base, this.stored) ~ false ~ two leaders
					a read extends nothing ~ Elector ~ else if (request.kind() == Kind.RENEW) ~ else ~ two leaders
					a term ends at the renew deadline ~ Elector ~ this.timings.renewDeadline() ~ this.timings.leaseDuration() ~ two leaders
					a term counts from the send ~ Elector ~ new Request(kind, this.view.lease(), this.view.sign(this.eligibility.container()), now, ~ new Request(kind, this.view.lease(), this.view.sign(this.eligibility.container()), deadline, ~ two leaders
					validity reads the clock ~ LeaseTerm ~ this.clock.getAsLong() < current.at() ~ true ~ two leaders
					a term that has timed out stays ended ~ LeaseTerm ~ boolean extend(long validUntil) { ~ boolean extend(long validUntil) { this.timedOut = false; ~ revived
					revocation has a timer ~ Elector ~ private void expire(long now) { ~ private void expire(long now) { if (this.state instanceof Leading) { return; } ~ is not revoked
					a displaced leader revokes ~ Elector ~ && this.view.displacesSelf() ~ && false ~ two leaders
					a write that was overtaken grants nothing ~ Elector ~ !this.view.wasDisplacedAfter(version) ~ true ~ two leaders
					the record's duration counts ~ LeaseView ~ current.durationSeconds() > 0 ~ false ~ two leaders
					a change restarts the wait ~ LeaseView ~ lease.fingerprint() ~ lease.holder() ~ two leaders
					every renewal is a change ~ LeaseView ~ ++this.lastSerial ~ 1 ~ two leaders
					a deletion is waited out ~ LeaseView ~ current != null && current.isReleased() ~ current == null || current.isReleased() ~ two leaders
					a cleared holder is no release ~ LeaseView ~ current != null && current.isReleased() ~ current != null ~ two leaders
					nor is it when it is the first record seen ~ LeaseView ~ current.isBlank() ~ true ~ two leaders
					one's own name frees nothing ~ LeaseView ~ && signature != null && signature.serial() > this.lastOutdatedSerial ~ && true ~ two leaders
					nor does a copy of one's old record ~ LeaseView ~ && signature.serial() > this.lastOutdatedSerial ~ && true ~ two leaders
					a restored record is waited out ~ LeaseView ~ next.version() < previous.recordVersion() ~ false ~ two leaders
					the term ends before the release ~ Elector ~ holding.term().end(); beginRelease(now); ~ beginRelease(now); ~ two leaders
					the token is the resource version ~ Elector ~ new LeaseTerm(version, ~ new LeaseTerm(write.signature().serial(), ~ token did not grow
					an exit must be the holder's container's ~ ContainerExit ~ return sameContainer && ~ return ~ two leaders
					an unknown status is no exit ~ ContainerExit ~ !this.reason.endsWith("Unknown") ~ true ~ two leaders
					nor is exit code 255 ~ ContainerExit ~ this.exitCode != 255 ~ true ~ two leaders
					the holder must have lived in that container ~ ContainerExit ~ && holderRanInIt ~ && true ~ two leaders
					a former holder's container is ignored ~ LeaseView ~ this.lease.holderSignature() : null ~ this.lease.signature() : null ~ two leaders
					overdue work keeps the Lease ~ Elector ~ new Overdue(draining.term(), draining.lastWrite()) ~ new Retired() ~ two replicas work
					a shutdown waits for overdue work ~ Elector ~ if (this.stopping && ( ~ if (this.stopping && (this.state instanceof Overdue || ~ stops while its work runs
					the release waits for the work ~ TermWork ~ if (left == 0) ~ if (left >= 0 && permit == this.listeners) ~ releases while its work runs
					a new term waits for the old work ~ Elector ~ this.effects.add(new Effect.Interrupt(Urgency.LOSS)); ~ if (this.settings.afterLoss().rejoins()) { this.state = new Following(now); return; } ~ beside its last one's work
					work that outlives a loss halts the process ~ ElectionDriver ~ effect instanceof Effect.Halt ~ false ~ two replicas work
					and does so inside the margin ~ Timings ~ this.renewDeadline) / 4 * 3 ~ this.renewDeadline) ~ two replicas work
					also when the loop has died ~ Driver ~ this.context.settings().afterLoss().halts() ~ false ~ two replicas work
					and with on-lost: recover ~ ElectionSettings ~ this == EXIT || this == RECOVER ~ this == EXIT ~ two replicas work
					a dead loop ends its term ~ Driver ~ terms.forEach(LeaseTerm::end); ~ ; ~ a revoked term goes on
					isLeader() reads the clock ~ LeaseTerm ~ !this.draining && isValid() ~ !this.draining && this.deadline.get() != null ~ ended term
					no work is admitted on an ended term ~ TermWork ~ return admit(isOpen(), () -> add(cancellable(name, stopsAt, cancel))); ~ return add(cancellable(name, stopsAt, cancel)); ~ work starts on an ended term
					no work is admitted in a drain ~ TermWork ~ return admit(isOpen(), () -> add(cancellable(name, stopsAt, cancel))); ~ return this.term.isValid() ? add(cancellable(name, stopsAt, cancel)) : null; ~ work starts after a step-down
					a step-down takes effect at once ~ Scope ~ term.beginDrain(); ~ ; ~ after a step-down
					a holder tries a second connection ~ Elector ~ now + this.pacing.patience(deadline - now) ~ deadline ~ could renew
					and still takes the first one's answer ~ PendingRequests ~ this.requests.add(request); ~ this.requests.clear(); this.requests.add(request); ~ could renew
					a successor reads the notes ~ LeaseNotes ~ !(own && this.hasTakenAny) && ~ false && ~ a recorded run is repeated
					a release carries the notes ~ ElectionDriver ~ this.noteSources.execute( ~ (request.kind() == Request.Kind.RELEASE) ? store.execute(request) : this.noteSources.execute( ~ leaves a finished run unrecorded
					a run ends after its end is noted ~ JobRunner ~ try (permit) { ~ permit.close(); this.workers.after(Duration.ofMillis(1), () -> end(attempt, term.wasCutShort(), thrown, ending)); if (false) { ~ leaves a finished run unrecorded
					a missed time stays owed ~ JobRules ~ if (!now.isBefore(progress.next())) { ~ if (false) { ~ has had no run
					a slow clock repeats nothing ~ JobRules ~ later(now, last.due()) ~ now ~ a recorded run is repeated
					a run that was told to stop is not done ~ RunTerm ~ return this.toldToStop || ~ return ~ cut short is not repeated
					nor is one that was interrupted ~ RunTerm ~ || !this.term.isValid() ~ || false ~ cut short is not repeated
					a delay counts from the last run anywhere ~ JobRules ~ ? last.endedAt().plus(length) ~ ? now ~ a fixed delay is cut short
					a discard excuses no unstored start ~ JobTerm ~ Progress progress = this.review ~ this.hasAttempted |= this.rules.isFromTheFuture(known, now); Progress progress = this.review ~ kill each leader uncounted
					a job goes on after a run ~ JobTerm ~ this.worker.after(Duration.ZERO, () -> look(done, now)) ~ { } ~ has stopped running
					a failed run is tried again ~ Retries ~ tries.failures() <= this.count ~ tries.failures() < this.count ~ is not repeated
					a term's first attempt is stored before it starts ~ JobTerm ~ else if (this.hasAttempted) ~ else if (true) ~ kill each leader uncounted
					a handover is no death ~ FixedEnding ~ this.book.record(this.run, this.job.rules().handOver(this.started), false); ~ ; ~ looks like a death
					one death gives no run up ~ AttemptCounts ~ this.deaths >= Retries.MOST_DEATHS ~ true ~ before its third death
					""",
			quoteCharacter = '`')
	void theSimulationFailsWithout(String rule, String type, String code, String mutation, String violation)
			throws Exception {
		expectViolation(Subject.ELECTION, "election: " + rule, type, code, mutation, violation, (seed) -> true);
	}

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~',
			textBlock = """
					a shard stays until it is reported drained ~ Planner ~ held.contains(shard) || ~ false || ~ two owners
					by a report that knows of its grant ~ Planner ~ grant.since() ~ 0 ~ two owners
					a shard's term ends with its member's ~ LeaseTerm ~ new LeaseTerm(token, this.deadline, this.clock, true) ~ new LeaseTerm(token, Long.MAX_VALUE, this.clock) ~ two owners
					and before it is reported drained ~ HeldShards ~ ended.term().end(); ~ ; ~ two owners
					an expired member is ended by a write ~ KnownMembers ~ sighting.seat() == Seat.TAKEN && now >= ~ now >= ~ two owners
					a displaced one is waited out ~ KnownMembers ~ Seat.TAKEN && now >= sighting.expiresAt() ~ Seat.TAKEN ~ two owners
					the wait is a lease duration ~ KnownMembers ~ this.changedAt + this.duration ~ this.changedAt + this.duration / 2 ~ two owners
					the member's own ~ KnownMembers ~ lease.durationSeconds() > 0 ~ false ~ two owners
					a renewal restarts it ~ KnownMembers ~ ? before.changedAt() : now ~ ? before.changedAt() : before.changedAt() ~ two owners
					an edit is no release ~ KnownMembers ~ lease.signature() == null && ~ true && ~ two owners
					an exit must prove the member's death ~ KnownMembers ~ exit.provesDeathOf(signature.container()) ~ true ~ two owners
					a new count waits for every shard ~ Planner ~ this.grants.isEmpty() ? wanted : table.count() ~ this.grants.size() < 2 && this.grants.keySet().stream().allMatch((shard) -> shard < wanted) ? wanted : table.count() ~ two owners
					a rebuilt table waits for every member ~ Planner ~ Set.copyOf(this.known.present(this.now)) ~ Set.of() ~ two owners
					until it has seen that table ~ Planner ~ hasSeen(member, table.serial()) ~ hasSeen(member, 0) ~ two owners
					and holds nothing ~ Planner ~ missesAnOwner || ~ false || ~ a key
					even one that it sees only afterwards ~ Planner ~ && !held.isEmpty() ~ && !heldBy(table.unconfirmed()).isEmpty() ~ a key
					an old table is not believed ~ ShardView ~ && this.stored.serial() >= highestSerial() ~ && true ~ a key
					nor is an edited one ~ ShardFormat ~ checksum(notes).equals(notes.get(CHECKSUM)) ~ true ~ two owners
					the token is the table's version ~ HeldShards ~ term.part(version) ~ term.part(term.fencingToken()) ~ token did not grow
					the member Lease waits for the shards' work ~ Membership ~ && this.held.isEmpty() ~ && true ~ its work runs
					work that outlives a loss halts the process ~ Membership ~ effect instanceof Effect.Halt ~ false ~ worked on twice
					also when the loop has died ~ Driver ~ this.context.settings().afterLoss().halts() ~ false ~ worked on twice
					the dead are ended ~ TableWriter ~ !dead.isEmpty() ~ false ~ not every shard is led
					the Lease is reserved for longer ~ ReservedForm ~ DURATIONS = 3 ~ DURATIONS = 2 ~ without shards leads within
					also by a release ~ ReservedForm ~ spec.put("holderIdentity", NOBODY); ~ spec.put("leaseDurationSeconds", 1); ~ without shards leads within
					and after a crash ~ ReservedForm ~ signature.remove("container") ~ signature.get("container") ~ without shards leads within
					owners yield to a leader without shards ~ Sharder ~ this.leader == Leader.WITHOUT_SHARDS ~ false ~ sees a leader without shards
					a key's task starts with its shard ~ ShardDriver ~ this.shards.startKeyTasks(scope, monitor()); ~ ; ~ not every task runs once
					or when it is registered ~ Sharding ~ keyed.startIn(scope, current.monitor()); ~ ; ~ not every task runs once
					no call starts before the state is loaded ~ TermWork ~ return (loading == null || loading.isDone()) && ~ return ~ without its state
					a task waits for it ~ Scope ~ work.whenLoaded(() -> this.supervisor.start(supervised, 0)); ~ this.supervisor.start(supervised, 0); ~ not every task runs once
					and so do the listeners ~ Scope ~ granted.whenLoaded( ~ this.events.execute( ~ without its state
					who hear both events or neither ~ Scope ~ announced.get() ? ~ true ? ~ twice in a row
					the state outlasts the work ~ TermWork ~ left == 1 && ~ permit == this.listeners && ~ is unloaded while its work runs
					and the shard waits for its unloading ~ LoadedStates ~ private void unloadAll() { ~ private void unloadAll() { this.held.close(); ~ is not unloaded
					in a term that the drain timeout leaves valid ~ HeldShards ~ term().timeOut(); ~ term().end(); ~ cannot save its state
					also in a shutdown ~ Elector ~ draining.term().timeOut(); ~ draining.term().end(); ~ cannot save its state
					a load that hangs is interrupted ~ TaskSupervisor ~ load.timeOut(run); ~ ; ~ not every shard is led
					one that will not stop is reported ~ TaskSupervisor ~ () -> keepReporting(load, run) ~ () -> { } ~ hangs unreported
					""")
	void theSimulationOfShardsFailsWithout(String rule, String type, String code, String mutation, String violation)
			throws Exception {
		expectViolation(Subject.SHARDS, "shards: " + rule, type, code, mutation, violation,
				(seed) -> !violation.contains("without shards")
						|| new Simulation(seed, Subject.SHARDS, null).mixesVersions());
	}

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~',
			textBlock = """
					a shard's task restarts alone ~ TaskSupervisor ~ = scope.isLeader() && ~ = ~ POISON_KEY ~ a healthy task does not run
					within eight seconds ~ TaskSupervisor ~ LONGEST_WAIT = 8 ~ LONGEST_WAIT = 16 ~ DEPENDENCY_DOWN ~ a healthy task does not run
					a task with no thread has failed ~ TaskSupervisor ~ failed(task, ex); ~ ; ~ NO_THREADS ~ a healthy task does not run
					a failing task is reported ~ TaskSupervisor ~ TaskFailure::isCurrent ~ (each) -> false ~ POISON_KEY ~ no alert fires
					until it has run well ~ TaskSupervisor ~ failure.equals(latest) ? null : latest ~ latest ~ POISON_KEY ~ a false alarm
					a second failure moves the shard ~ Blame ~ failure.repeated() && !known.failedElsewhere ~ false ~ BROKEN ~ a healthy task does not run
					shards run although no member is able ~ Spread ~ .min(Comparator.naturalOrder()) ~ .filter(Rank.ABLE::equals).findAny() ~ TERMINATING ~ a healthy task does not run
					a terminating member is the last resort ~ MemberReport ~ || this.condition.rank() == Rank.TERMINATING ~ || false ~ TERMINATING ~ a healthy task does not run
					a silent member's shards count as unowned ~ ShardStatus ~ this.running.getOrDefault(owner, Set.of()).contains(shard) ~ true ~ CUT_OFF RESTART LONG_LEASE ~ counts as owned
					a replica that is cut off hides no unowned shard ~ ShardStatus ~ && this.stale ~ && false ~ CUT_OFF RESTART LONG_LEASE ~ counts as owned
					a member notices that it is deaf ~ Deafness ~ return this.unheardFor > ~ return 0 > ~ DEAF ~ not able has shards
					and leaves once the table has changed ~ Sharder ~ this.deafness.showsNewTable(request, reply) ~ false ~ DEAF ~ not able has shards
					but not before ~ Deafness ~ && reply instanceof Failure failure && failure.kind() == Failure.Kind.CONFLICT ~ && true ~ DEAF ~ a healthy task does not run
					a deaf leader gives way ~ Sharder ~ this.deafness.giveWayAsLeader(now, this.effects::add); ~ ; ~ DEAF ~ not able has shards
					an outage is not deafness ~ Deafness ~ Math.min(now - this.wroteAt, this.timings.retryPeriod()) ~ now - this.wroteAt ~ SHORT_OUTAGE LONG_LEASE ~ in a short outage
					a long Lease lengthens no request ~ Timings ~ Math.min(this.renewDeadline, Math.max(USUAL_DEADLINE, 5 * this.retryPeriod)) ~ this.renewDeadline ~ SHORT_OUTAGE LONG_LEASE ~ renewal does not resume
					nor the trust in a silent watch ~ Timings ~ Math.min(this.leaseDuration / 2, USUAL_DEADLINE / 4 * 3) ~ this.leaseDuration / 2 ~ SHORT_OUTAGE RESTART LONG_LEASE ~ a healthy task does not run
					on-lost: recover stays up ~ ElectionSettings ~ this == REJOIN || this == RECOVER ~ this == REJOIN ~ LONG_OUTAGE ~ could recover has ended
					""")
	void theSimulationOfAvailabilityFailsWithout(String rule, String type, String code, String mutation, String faults,
			String violation) throws Exception {
		expectViolation(Subject.AVAILABILITY, "availability: " + rule, type, code, mutation, violation,
				(seed) -> AvailabilitySimulation.planOf(seed).equals(faults));
	}

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '~',
			textBlock = """
					a withdrawal takes effect at once ~ CANDIDACY ~ ElectionCandidacy ~ work.term().beginDrain() ~ work.term() ~ no candidate
					also on a grant that is under way ~ CANDIDACY ~ ElectionCandidacy ~ if (!isCandidate()) ~ if (false) ~ no candidate
					a withdrawn leader releases ~ CANDIDACY ~ Elector ~ leave(Reason.STEPPED_DOWN, withdraw.cause(), now); ~ ; ~ keeps the Lease
					it stands again ~ CANDIDACY ~ Elector ~ this.eligibility.setWithdrawn(false); ~ ; ~ not exactly one leader
					a withdrawn member leaves ~ CANDIDACY_WITH_SHARDS ~ Sharder ~ withdraw.cause(), now); tellMember(new Input.ShutDown()); ~ withdraw.cause(), now); ~ not every shard is led
					and takes no other seat ~ CANDIDACY_WITH_SHARDS ~ Sharder ~ && !this.withdrawn ~ && true ~ not every shard is led
					until it stands ~ CANDIDACY_WITH_SHARDS ~ Sharder ~ this.withdrawn = false; ~ ; ~ not every shard is led
					""")
	void theSimulationOfCandidacyFailsWithout(String rule, Subject subject, String type, String code, String mutation,
			String violation) throws Exception {
		expectViolation(subject, "candidacy: " + rule, type, code, mutation, violation, (seed) -> true);
	}

	private void expectViolation(Subject subject, String rule, String type, String code, String mutation,
			String violation, LongPredicate worthTrying) throws Exception {
		assumeTrue(WANTED.matcher(rule).find());
		Mutant mutant = new Mutant(this.directory, type, code, mutation);
		Long recorded = seeds.get(rule);
		// A seed that no longer fails still tells in which profile to look.
		LongStream likely = LongStream.rangeClosed(1, MOST_SEEDS)
			.filter((seed) -> recorded == null || Profile.of(seed, subject) == Profile.of(recorded, subject))
			.filter(worthTrying);
		Set<String> others = new TreeSet<>();
		for (long seed : (Iterable<Long>) LongStream.concat(Stream.ofNullable(recorded).mapToLong(Long::longValue),
				likely)::iterator) {
			// The details after the colon name the faults and the replicas of any
			// failure.
			String broken = mutant.violation(seed, subject).replaceFirst("(?s):.*", "");
			if (broken.contains(violation)) {
				// The rule as it is must pass.
				Simulation.check(seed, subject);
				seeds.put(rule, seed);
				return;
			}
			others.add(broken);
		}
		fail("No seed of '%s' ends in '%s', but some in %s", rule, violation, others);
	}

}
