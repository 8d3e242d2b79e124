package io.leaderelection.consumers.adapter;

import java.util.Optional;

/**
 * A part whose framework offers no hook.
 */
record Unseen(Objection objection) implements Adapter {

	static final Objection ASYNC_RESULT = new Objection("its listener returns before its work is done",
			"Finish the work before returning.");

	Unseen(String why, String remedy) {
		this(new Objection(why, remedy));
	}

	static Unseen container(Object container) {
		return new Unseen("the calls of a " + container.getClass().getName() + " cannot be counted",
				"Use the default kind of listener container.");
	}

	@Override
	public Optional<Objection> blindSpot() {
		return Optional.of(this.objection);
	}

}
