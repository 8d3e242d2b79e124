package io.leaderelection.queue.driver;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.LongStream;

import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermView;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.election.support.LogText;
import io.leaderelection.queue.driver.Tenure.Phase;
import io.leaderelection.queue.rules.Agenda;
import org.jspecify.annotations.Nullable;

/**
 * Runs one queue's {@link Agenda} on one replica, through any number of terms. Its lock
 * is never held while the application's code runs, and the election's loop never takes
 * it.
 */
public final class QueueDriver implements ElectionObserver {

	private static final int MOST_SHOWN = 20;

	private static final long ASK_AGAIN_AFTER = Timings.SECOND / 2;

	private static final Duration LAST_POST = Duration.ofSeconds(2);

	private final String name;

	private final int workers;

	private final QueueCode code;

	private final Election election;

	private final Platform platform;

	private final Ownership ownership;

	private final Agenda agenda;

	private final Map<TermWork, Tenure> tenures = new LinkedHashMap<>();

	private final Executor pool;

	private final Executor lister;

	private final Alarms delayedAdds;

	private final Alarms retries;

	private final QueueLog log;

	private final Relay relay;

	/** The workers that run a key, or are about to look for one. */
	private int busy;

	private boolean listingDue;

	/** Whether the next listing is to be followed by a post. */
	private boolean postDue;

	private @Nullable String keysError;

	private long failures;

	private OptionalLong renewedAt = OptionalLong.empty();

	public QueueDriver(String name, int workers, QueueCode code, Election election, Ownership ownership,
			WallTimer timer, BoardStore board) {
		this.name = name;
		this.workers = workers;
		this.code = code;
		this.election = election;
		this.platform = election.platform();
		this.ownership = ownership;
		this.agenda = new Agenda(workers, this::mayRun, this::holdsHandover);
		this.pool = this.platform.pool("queue-" + name, workers);
		this.lister = this.platform.pool("keys-" + name, 1);
		this.delayedAdds = new Alarms(timer, this::add);
		this.retries = new Alarms(timer, this::retry);
		this.log = new QueueLog(name, this.platform::now);
		this.relay = new Relay(name, election, board, this);
	}

	public void add(String key, Duration delay) {
		if (delay.isZero()) {
			add(key);
		}
		else {
			this.delayedAdds.set(key, delay);
		}
	}

	private synchronized void add(String key) {
		this.agenda.add(key, this.platform.now());
		callWorker();
	}

	private synchronized void retry(String key) {
		this.agenda.retry(key, this.platform.now());
		callWorker();
	}

	private boolean mayRun(String key) {
		Tenure tenure = tenureOf(key);
		return tenure != null && tenure.mayRun(key);
	}

	private boolean holdsHandover(String key) {
		Tenure tenure = tenureOf(key);
		return tenure != null && tenure.lastKeys.contains(key);
	}

	private @Nullable Tenure tenureOf(String key) {
		return this.tenures.get(this.ownership.workOf(key));
	}

	/** Begins on the keys of a term that has opened. */
	public synchronized void gained(TermWork work) {
		WorkPermit permit = work.admit("the queue " + this.name, Urgency.DRAIN, () -> part(work));
		if (permit != null) {
			permit.markAsTask();
			this.tenures.put(work, new Tenure(work, permit, this.platform.now()));
			askForKeys();
		}
	}

	private synchronized void part(TermWork work) {
		Tenure tenure = this.tenures.get(work);
		if (tenure == null) {
			return;
		}
		if (!work.term().isValid()) {
			leave(tenure);
		}
		else if (tenure.phase == Phase.UNLISTED || tenure.phase == Phase.OPEN) {
			tenure.phase = Phase.PARTING;
			// The rest of the drain timeout is for the runs that start until then.
			this.platform.after(timings().drainTimeout() / 4, () -> leave(tenure));
		}
		askForKeys();
	}

	private synchronized void leave(Tenure tenure) {
		if (this.tenures.remove(tenure.work) == null) {
			return;
		}
		tenure.phase = Phase.OVER;
		tenure.permit.close();
		askToPost();
	}

	private void askToPost() {
		this.postDue = true;
		askForKeys();
	}

	/** Many shards that move together share one answer. */
	private synchronized void askForKeys() {
		if (!this.listingDue) {
			this.listingDue = execute(this.lister, this::list, this::askForKeys);
		}
	}

	private void list() {
		List<Tenure> gained;
		List<Tenure> parting;
		boolean toPost;
		synchronized (this) {
			this.listingDue = false;
			this.agenda.letGo();
			parting = findLastKeys();
			gained = inPhase(Phase.UNLISTED);
			// Before the listing, which would still show a key that is deleted meanwhile.
			if (this.postDue) {
				this.relay.consider(this.agenda.newlyLeft());
			}
			this.postDue = false;
			toPost = this.relay.isConsidering();
		}
		if (gained.isEmpty() && parting.isEmpty() && !toPost) {
			return;
		}
		List<String> keys;
		try {
			keys = List.copyOf(this.code.keys());
		}
		catch (Throwable ex) {
			// On another replica than the owner, a cache that has yet to sync is no
			// trouble.
			if (!gained.isEmpty() || !parting.isEmpty()) {
				this.log.failedTo("list its keys", ex);
			}
			notListed(parting, ex);
			return;
		}
		listed(Set.copyOf(gained), parting, keys);
	}

	/** Leaves each draining term that has nothing unfinished, and gives the others. */
	private List<Tenure> findLastKeys() {
		this.agenda.unfinished().forEach((key) -> {
			Tenure tenure = tenureOf(key);
			if (tenure != null && tenure.phase == Phase.PARTING) {
				tenure.lastKeys.add(key);
			}
		});
		inPhase(Phase.PARTING).stream().filter((tenure) -> tenure.lastKeys.isEmpty()).forEach(this::leave);
		return inPhase(Phase.PARTING);
	}

	private synchronized void notListed(List<Tenure> parting, Throwable failure) {
		parting.forEach(this::leave);
		this.keysError = LogText.of(failure.toString());
		if (this.relay.isStopped()) {
			this.relay.postAllBut(List.of());
			this.relay.write();
		}
		else {
			this.platform.after(ASK_AGAIN_AFTER, this::askForKeys);
		}
	}

	private synchronized void listed(Set<Tenure> gained, List<Tenure> parting, List<String> keys) {
		this.keysError = null;
		gained.stream().filter((tenure) -> tenure.phase == Phase.UNLISTED).forEach((each) -> each.phase = Phase.OPEN);
		List<String> backlog = new ArrayList<>();
		for (String key : keys) {
			Tenure tenure = tenureOf(key);
			if (tenure != null && gained.contains(tenure)) {
				backlog.add(key);
			}
			else if (tenure != null && tenure.phase == Phase.PARTING) {
				tenure.lastKeys.remove(key);
			}
		}
		for (Tenure tenure : parting) {
			if (tenure.lastKeys.isEmpty()) {
				leave(tenure);
			}
			else if (tenure.phase == Phase.PARTING) {
				tenure.phase = Phase.FINISHING;
			}
		}
		this.agenda.takeOver(backlog, this.platform.now());
		this.relay.postAllBut(keys);
		if (!gained.isEmpty()) {
			this.relay.ask();
		}
		leaseChanged();
	}

	private List<Tenure> inPhase(Phase phase) {
		return this.tenures.values().stream().filter((tenure) -> tenure.phase == phase).toList();
	}

	/** Each worker that finds a key calls the next. */
	private synchronized void callWorker() {
		if (this.busy < this.workers && this.busy - this.agenda.running() < this.agenda.depth()
				&& execute(this.pool, this::work, this::callWorker)) {
			this.busy++;
		}
	}

	private boolean execute(Executor threads, Runnable task, Runnable again) {
		try {
			threads.execute(task);
			return true;
		}
		catch (OutOfMemoryError noThread) {
			this.platform.after(ASK_AGAIN_AFTER, again);
			return false;
		}
	}

	private void work() {
		String key;
		Tenure tenure;
		TermView term;
		WorkPermit permit;
		synchronized (this) {
			key = this.agenda.start();
			if (key == null) {
				this.busy--;
				return;
			}
			// The tenure's own permit keeps the term from ending meanwhile.
			tenure = Objects.requireNonNull(tenureOf(key));
			term = tenure.term();
			permit = Objects.requireNonNull(this.code.adopt(tenure.work));
			callWorker();
		}
		permit.setKey(key);
		this.code.handle(key, term, (thrown) -> {
			Throwable failure = term.awaitEnd(thrown);
			try (permit) {
				ended(key, tenure, term, failure);
			}
			if (failure != null && term.isValid()) {
				this.log.failed(key, failure);
			}
		});
	}

	private synchronized void ended(String key, Tenure tenure, Term term, @Nullable Throwable failure) {
		long now = this.platform.now();
		boolean whole = term.shouldContinue();
		// Each has one try, so that a failing key does not hold up the handover.
		boolean wasLast = whole && tenure.lastKeys.remove(key);
		this.retries.cancel(key);
		if (!whole) {
			this.agenda.cutShort(key, now);
		}
		else if (failure == null) {
			this.agenda.succeeded(key, now);
		}
		else {
			this.failures++;
			this.retries.set(key,
					Duration.ofNanos(this.agenda.failed(key, LogText.of(failure.toString()), now).delay()));
		}
		if (wasLast && tenure.lastKeys.isEmpty()) {
			leave(tenure);
		}
		this.busy--;
		callWorker();
	}

	/** Recent keys age only from one renewal to the next, and while owners can work. */
	@Override
	public synchronized void changed(ElectionStatus status) {
		if (status.renewedAt().isPresent() && this.renewedAt.isPresent() && this.ownership.isComplete()
				&& inPhase(Phase.UNLISTED).isEmpty()) {
			long sinceLast = status.renewedAt().getAsLong() - this.renewedAt.getAsLong();
			this.agenda.age(Math.min(sinceLast, timings().renewDeadline()), timings().leaseDuration());
		}
		this.renewedAt = status.renewedAt();
		if (!this.election.isRunning()) {
			// Early, while the beans behind the keys still work.
			askToPost();
		}
		leaseChanged();
	}

	@Override
	public synchronized void leaseChanged() {
		if (this.relay.isAsked()) {
			askToPost();
		}
		this.relay.deliver(this.agenda, (key) -> {
			Tenure tenure = tenureOf(key);
			return (tenure != null && tenure.phase == Phase.OPEN && tenure.mayRun(key)) ? tenure : null;
		});
		this.relay.write();
		callWorker();
	}

	@Override
	public synchronized void started(ElectionSettings settings, Inbox inbox) {
		this.relay.setStopped(false);
	}

	@Override
	public void stopped() {
		beginLastPost();
		Threads.await(this::hasPosted, LAST_POST);
		long unposted = unposted();
		if (unposted > 0) {
			this.log.leftUnfinished(unposted);
		}
	}

	/** The part of {@link #stopped} that does not wait. */
	public synchronized void beginLastPost() {
		this.relay.setStopped(true);
		this.relay.write();
		askToPost();
	}

	/** Whether no post is under way. */
	public synchronized boolean hasPosted() {
		return !this.postDue && !this.relay.isBusy();
	}

	private synchronized long unposted() {
		return this.relay.unposted();
	}

	public synchronized QueueStatus status() {
		long now = this.platform.now();
		List<Tenure> unlisted = inPhase(Phase.UNLISTED);
		long since = LongStream
			.concat(this.agenda.dueSince().stream(), unlisted.stream().mapToLong((tenure) -> tenure.beganAt))
			.min()
			.orElse(now);
		return new QueueStatus(this.agenda.depth(), this.agenda.running(), Duration.ofNanos(now - since), this.failures,
				this.agenda.failing().size(), this.agenda.failing().stream().limit(MOST_SHOWN).toList(),
				unlisted.isEmpty() ? null : this.keysError);
	}

	public String name() {
		return this.name;
	}

	private Timings timings() {
		return this.election.settings().timings();
	}

}
