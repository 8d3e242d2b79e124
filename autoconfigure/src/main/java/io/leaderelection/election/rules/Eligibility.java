package io.leaderelection.election.rules;

import java.util.OptionalLong;

import io.leaderelection.election.rules.ElectionSettings.Option;
import org.jspecify.annotations.Nullable;

/**
 * What holds a replica back although the Lease is free.
 */
final class Eligibility {

	private final boolean stands;

	private final boolean needsPermit;

	private final long headStart;

	private final long retryPeriod;

	private boolean withdrawn;

	private boolean terminating;

	private boolean ready = true;

	private boolean able = true;

	private long permittedUntil;

	private long backOffUntil;

	/**
	 * A first write that names no container leaves a crash just after it to wait for
	 * expiry.
	 */
	private long containerAwaitedUntil;

	private @Nullable ContainerRef container;

	Eligibility(ElectionSettings settings, long now) {
		this.stands = !settings.has(Option.NEVER_STANDS);
		this.withdrawn = settings.has(Option.NEEDS_LABEL);
		this.needsPermit = settings.has(Option.NEEDS_PERMIT);
		this.headStart = settings.timings().headStart();
		this.retryPeriod = settings.timings().retryPeriod();
		this.permittedUntil = now;
		this.backOffUntil = now;
		this.containerAwaitedUntil = settings.has(Option.NAMES_CONTAINER) ? now + settings.timings().retryPeriod()
				: now;
	}

	void permitUntil(long time) {
		this.permittedUntil = time;
	}

	void backOffUntil(long time) {
		this.backOffUntil = time;
	}

	void runsIn(@Nullable ContainerRef container, long now) {
		this.container = container;
		this.containerAwaitedUntil = now;
	}

	void setReady(boolean ready) {
		this.ready = ready;
	}

	void setAble(boolean able) {
		this.able = able;
	}

	void setWithdrawn(boolean withdrawn) {
		this.withdrawn = withdrawn;
	}

	boolean isCandidate() {
		return this.stands && !this.withdrawn;
	}

	/** Says whether this is news. */
	boolean beginTerminating() {
		boolean news = !this.terminating;
		this.terminating = true;
		return news;
	}

	/** Brings a deadline forward to the end of the permit. */
	long permitted(long until) {
		return this.needsPermit ? Math.min(until, this.permittedUntil) : until;
	}

	boolean isWilling(long now) {
		return isCandidate() && now >= this.backOffUntil;
	}

	OptionalLong standAt(long freeAt, long headStartUntil, long now) {
		// It still stands, only later, so that somebody leads when none is fit to.
		long delay = (this.ready && this.able) ? 0 : this.retryPeriod;
		long ownTurn = Math.max(freeAt + (this.terminating ? this.headStart : delay), headStartUntil);
		return (!isCandidate() || (this.needsPermit && now >= this.permittedUntil)) ? OptionalLong.empty()
				: OptionalLong.of(Math.max(ownTurn, Math.max(this.backOffUntil, this.containerAwaitedUntil)));
	}

	@Nullable ContainerRef container() {
		return this.container;
	}

}
