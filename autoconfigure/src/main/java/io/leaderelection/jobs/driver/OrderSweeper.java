package io.leaderelection.jobs.driver;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.RunOrder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the leader remove each {@link RunOrder} that the stored Lease shows to be over.
 */
public final class OrderSweeper implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(OrderSweeper.class);

	private final Election election;

	private final OrderWriter writer;

	private final BiPredicate<RunOrder, LeaseRecord> isOver;

	private final Set<RunOrder> removing = ConcurrentHashMap.newKeySet();

	public OrderSweeper(Election election, OrderWriter writer, BiPredicate<RunOrder, LeaseRecord> isOver) {
		this.election = election;
		this.writer = writer;
		this.isOver = isOver;
	}

	@Override
	public void granted(Term term) {
		leaseChanged();
	}

	@Override
	public void leaseChanged() {
		LeaseRecord lease = this.election.lease();
		if (lease == null || !this.election.isLeader()) {
			return;
		}
		for (RunOrder order : new Orders(lease.orders()).runs()) {
			if (this.isOver.test(order, lease) && this.removing.add(order)) {
				remove(order, lease.orders().get(order.name()));
			}
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void remove(RunOrder order, @Nullable String text) {
		this.writer.change(order.name(), (stored) -> Objects.equals(stored, text) ? null : stored)
			.whenComplete((nothing, failure) -> {
				this.removing.remove(order);
				if (failure != null) {
					logger.debug("An order that is over stays in the Lease until its next change", failure);
				}
			});
	}

}
