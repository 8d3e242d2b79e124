package io.leaderelection.queue;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;

import io.leaderelection.LeaderQueue;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.context.DistinctBeans;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.queue.driver.BoardStore;
import io.leaderelection.queue.driver.Ownership;
import io.leaderelection.queue.driver.QueueDriver;
import io.leaderelection.shards.ShardHost;
import io.leaderelection.shards.driver.Sharding;
import io.leaderelection.spi.QueueLink;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;

/**
 * The queues of one election. Each keeps its keys through the election's restarts.
 */
final class Queues {

	private final List<Connected> connected = new CopyOnWriteArrayList<>();

	/** That of the latest start. A last post is made after the election has stopped. */
	private volatile @Nullable LeaseStore store;

	void addTo(ElectionStart start, @Nullable ShardHost shards) {
		Election election = start.election();
		for (ApplicationContext context : start.contexts()) {
			DistinctBeans.of(context, LeaderQueue.class).forEach((name, bean) -> {
				if (this.connected.stream().noneMatch((each) -> each.bean().equals(bean.get()))) {
					connect(name, bean.get(), context, election,
							(shards != null) ? new ByShard(shards.sharding()) : (key) -> election.work());
				}
			});
		}
		List<QueueDriver> drivers = drivers();
		if (drivers.isEmpty()) {
			return;
		}
		drivers.forEach(start::addObserver);
		start.withBackend((backend) -> this.store = backend.leases());
		NamedTask opening = new NamedTask("queues",
				(term) -> drivers.forEach((driver) -> driver.gained(Objects.requireNonNull(TermWork.ofThisThread()))));
		if (shards != null) {
			start.addShardTasks((shard, count) -> List.of(opening));
		}
		else {
			start.addTask(opening);
		}
	}

	private void connect(String name, LeaderQueue bean, ApplicationContext context, Election election,
			Ownership ownership) {
		QueueLink<LeaderQueue.Handler> link = linkOf(bean);
		WallTimer timer = election.platform().wallTimer("delays-" + name, (failure) -> {
		});
		QueueDriver driver = new QueueDriver(name, link.workers(),
				new BeanCode(name, link, context.getBean(WorkMonitor.class)), election, ownership, timer,
				boardStore(name, election));
		link.connect(driver::add);
		this.connected.add(new Connected(bean, context, driver, timer));
	}

	private BoardStore boardStore(String name, Election election) {
		Executor thread = election.platform().pool("board-" + name, 1);
		return (change, answered) -> {
			Duration timeout = Duration.ofNanos(election.settings().timings().requestTimeout());
			thread.execute(() -> {
				Reply reply = new Failure(Failure.Kind.FAILED, "The store threw");
				try {
					reply = Objects.requireNonNull(this.store).order(LeaseRecord.QUEUES, change, timeout);
				}
				finally {
					answered.accept(reply);
				}
			});
		};
	}

	/** By reflection, since whatever another package can call, an application can too. */
	@SuppressWarnings("unchecked")
	private static QueueLink<LeaderQueue.Handler> linkOf(LeaderQueue bean) {
		try {
			Field field = LeaderQueue.class.getDeclaredField("link");
			field.setAccessible(true);
			return (QueueLink<LeaderQueue.Handler>) Objects.requireNonNull(field.get(bean));
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/** Drops a closed context's queues, whose delayed adds would keep it in memory. */
	void dropThoseOf(ApplicationContext context) {
		List<Connected> dropped = this.connected.stream().filter((each) -> each.context().equals(context)).toList();
		this.connected.removeAll(dropped);
		dropped.forEach((each) -> each.timer().clear());
	}

	List<QueueDriver> drivers() {
		return this.connected.stream().map(Connected::driver).toList();
	}

	private record Connected(LeaderQueue bean, ApplicationContext context, QueueDriver driver, WallTimer timer) {
	}

	private record ByShard(Sharding shards) implements Ownership {

		@Override
		public @Nullable TermWork workOf(String key) {
			return this.shards.workOf(key);
		}

		@Override
		public boolean isComplete() {
			return this.shards.status().countUnowned().orElse(1) == 0;
		}

	}

}
