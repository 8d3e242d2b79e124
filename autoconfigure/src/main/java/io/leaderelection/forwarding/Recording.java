package io.leaderelection.forwarding;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

import io.leaderelection.forwarding.ForwardingMonitor.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * A copy of what is read of a body, since the key may be in it. Each byte counts against
 * the replica's allowance.
 */
final class Recording {

	/** The taker for bodies whose owner is not known yet. */
	private static final String ARRIVING = "arriving";

	private static final int SMALLEST_BLOCK = 512;

	private static final int LARGEST_BLOCK = 16 << 10;

	private final Allowance bytes;

	private final int limit;

	private final List<ByteBuffer> blocks = new ArrayList<>();

	private BooleanSupplier wanted = () -> true;

	private Object taker = ARRIVING;

	private int size;

	private int taken;

	private @Nullable Outcome obstacle;

	Recording(Allowance bytes, int limit, long announced) {
		this.bytes = bytes;
		this.limit = limit;
		this.obstacle = (announced > limit) ? Outcome.UNSUITABLE : null;
	}

	/** Ends the copying once this says that the request will never be forwarded. */
	synchronized void onlyWhile(BooleanSupplier condition) {
		this.wanted = condition;
	}

	synchronized void add(ByteBuffer more) {
		if (this.obstacle == null && (more.remaining() > this.limit - this.size || !this.wanted.getAsBoolean())) {
			drop(Outcome.UNSUITABLE);
		}
		while (more.hasRemaining() && this.obstacle == null) {
			if (this.size == this.taken && !grow(more.remaining())) {
				drop(Outcome.OVERLOADED);
				return;
			}
			ByteBuffer last = this.blocks.get(this.blocks.size() - 1);
			int count = Math.min(last.remaining(), more.remaining());
			last.put(more.slice(more.position(), count));
			more.position(more.position() + count);
			this.size += count;
		}
	}

	private boolean grow(int needed) {
		int capacity = Math.min(Math.max(Math.max(needed, this.size), SMALLEST_BLOCK),
				Math.min(LARGEST_BLOCK, this.limit - this.size));
		if (!this.bytes.take(this.taker, capacity)) {
			return false;
		}
		this.taken += capacity;
		this.blocks.add(ByteBuffer.allocate(capacity));
		return true;
	}

	/** Counts it against an owner's share from now on, and says whether that had room. */
	synchronized boolean chargeTo(Object owner) {
		this.bytes.giveBack(this.taker, this.taken);
		this.taker = owner;
		if (!this.bytes.take(owner, this.taken)) {
			this.taken = 0;
			drop(Outcome.OVERLOADED);
		}
		return this.obstacle == null;
	}

	synchronized void drop(Outcome reason) {
		this.obstacle = (this.obstacle != null) ? this.obstacle : reason;
		this.bytes.giveBack(this.taker, this.taken);
		this.taken = 0;
		this.blocks.clear();
	}

	void release() {
		drop(Outcome.UNSUITABLE);
	}

	/** Why there is no whole copy, if there is none. */
	synchronized @Nullable Outcome obstacle() {
		return this.obstacle;
	}

	int limit() {
		return this.limit;
	}

	synchronized int size() {
		return this.size;
	}

	synchronized List<ByteBuffer> content() {
		List<ByteBuffer> content = new ArrayList<>();
		this.blocks.forEach((block) -> content.add(block.duplicate().flip()));
		return content;
	}

}
