package io.leaderelection.jobs.driver.keyed;

import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.rules.ClockSkew;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.KeyOrder;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.Receipt;
import io.leaderelection.jobs.rules.keyed.Sweep;
import org.jspecify.annotations.Nullable;

/**
 * Reads one keyed job's orders, and gives each to the sweep that has its key. The
 * {@link KeyDispatcher} locks it.
 */
final class KeyOrders {

	private final String job;

	private final KeyReader reader;

	private final Consumer<Consumer<JobListener>> tell;

	private final BiConsumer<RunOrder, String> refuse;

	/** For each order whose key was not known, how many readings had begun by then. */
	private final Map<Object, Long> doubted = new HashMap<>();

	private Map<String, String> stored = Map.of();

	/** Those that share one annotation. */
	private List<KeyOrder> listed = List.of();

	/** Those that have an annotation each. */
	private final Map<RunOrder, Receipt> single = new LinkedHashMap<>();

	private Set<Receipt> receipts = Set.of();

	private boolean paused;

	KeyOrders(String job, KeyReader reader, Consumer<Consumer<JobListener>> tell, BiConsumer<RunOrder, String> refuse) {
		this.job = job;
		this.reader = reader;
		this.tell = tell;
		this.refuse = refuse;
	}

	void read(Map<String, String> latest) {
		Map<String, String> former = this.stored;
		if (latest.equals(former)) {
			return;
		}
		this.stored = latest;
		Orders orders = new Orders(latest);
		if (orders.pause(this.job) != this.paused) {
			this.paused = !this.paused;
			this.tell.accept(this.paused ? JobListener::paused : (listener) -> listener.resumed(null));
		}
		if (!Objects.equals(latest.get(Orders.refreshKey(this.job)), former.get(Orders.refreshKey(this.job)))) {
			this.reader.readNow();
		}
		String list = latest.get(Orders.runKey(this.job));
		this.listed = KeyOrder.parse(list);
		if (list != null && this.listed.isEmpty() && !list.equals(former.get(Orders.runKey(this.job)))) {
			this.refuse.accept(inTheList(null), "it names no key");
		}
		this.single.clear();
		orders.runs(this.job).forEach((order) -> this.single.put(order, Receipt.of(order)));
		this.receipts = Set.copyOf(this.single.values());
		this.doubted.keySet().removeIf((order) -> !this.listed.contains(order) && !this.single.containsKey(order));
	}

	void review(Sweep sweep, long now) {
		sweep.setPaused(this.paused, now);
		sweep.keepReceipts(this.receipts, now);
	}

	void giveTo(OwnedSweep owned, long now) {
		Sweep sweep = owned.sweep;
		for (KeyOrder order : this.listed) {
			if (!sweep.hasTaken(order)) {
				if (sweep.range().contains(KeyRange.positionOf(order.key()))
						&& !settle(order, inTheList(order.key()), owned, now)) {
					break;
				}
				sweep.countAsTaken(order);
			}
		}
		this.single.forEach((order, receipt) -> {
			if (sweep.range().contains(receipt.position()) && !sweep.hasTaken(receipt)
					&& settle(order, order, owned, now)) {
				sweep.countAsTaken(receipt, now);
			}
		});
	}

	private RunOrder inTheList(@Nullable String key) {
		return new RunOrder(Orders.runKey(this.job), Orders.nameOf(this.job), key, null);
	}

	/** Opens an order's run or refuses it, unless that has to wait for a reading. */
	private boolean settle(Object identity, RunOrder order, OwnedSweep owned, long now) {
		String key = order.key();
		Instant due = order.due();
		if (key == null || (due != null && due.toEpochMilli() > now + ClockSkew.USUAL.toMillis())) {
			this.refuse.accept(order, (key == null) ? "it names no key" : "its due time has not come yet");
			return true;
		}
		if (owned.sweep.order(key, (due != null) ? due.toEpochMilli() : null, now)) {
			return true;
		}
		// The key may have been added since the last answer.
		if (this.doubted.putIfAbsent(identity, this.reader.readings()) == null) {
			this.reader.readNow();
		}
		if (owned.lastReading <= this.doubted.getOrDefault(identity, Long.MAX_VALUE)) {
			return false;
		}
		this.refuse.accept(order, "schedules() has given no schedule for the key '" + LogText.of(key) + "'");
		return true;
	}

}
