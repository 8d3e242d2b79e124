package io.leaderelection.jobs.rules.keyed;

/**
 * The latest pause, whose due times are not made up.
 *
 * @param until the last time at which an owner saw it in force, so that a resumption
 * which nobody recorded loses no run
 * @param lasts whether no owner has seen it end
 */
record Pause(long from, long until, boolean lasts) {

	static final Pause NONE = new Pause(0, 0, false);

	Pause seenAt(long now) {
		return new Pause(this.lasts ? this.from : now, now, true);
	}

	Pause ended() {
		return new Pause(this.from, this.until, false);
	}

	boolean hides(long due) {
		return due > this.from && due <= this.until;
	}

}
