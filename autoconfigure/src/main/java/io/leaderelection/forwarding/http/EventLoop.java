package io.leaderelection.forwarding.http;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

import io.leaderelection.election.concurrent.Threads;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that serves all connections, so that they need no locks. Nothing that
 * runs on it may block. It starts with its first task.
 */
public final class EventLoop implements Executor, AutoCloseable {

	/** The most that is read at once, and so the most that a slow client holds up. */
	static final int PIECE_BYTES = 32 << 10;

	private static final Logger logger = LoggerFactory.getLogger(EventLoop.class);

	private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

	private final Queue<Timer> timers = new PriorityQueue<>((one, other) -> Long.signum(one.at() - other.at()));

	private final ByteBuffer input = ByteBuffer.allocate(PIECE_BYTES);

	private final Thread thread = Threads.named("forwarding-io").newThread(this::run);

	private volatile @Nullable Selector selector;

	private volatile boolean closed;

	@Override
	public void execute(Runnable task) {
		this.tasks.add(task);
		if (!this.closed) {
			selector().wakeup();
		}
	}

	/** For the loop's own thread. */
	public void schedule(Duration delay, Runnable task) {
		this.timers.add(new Timer(System.nanoTime() + delay.toNanos(), task));
	}

	SelectionKey register(SocketChannel channel, Runnable whenReady) throws IOException {
		return channel.register(selector(), 0, whenReady);
	}

	/** An empty buffer, which all connections share. */
	ByteBuffer input() {
		return this.input.clear();
	}

	private Selector selector() {
		Selector open = this.selector;
		return (open != null) ? open : start();
	}

	private synchronized Selector start() {
		Selector open = this.selector;
		if (open == null) {
			try {
				open = Selector.open();
			}
			catch (IOException ex) {
				throw new UncheckedIOException(ex);
			}
			this.selector = open;
			this.thread.start();
		}
		return open;
	}

	private void run() {
		try (Selector open = selector()) {
			while (!this.closed) {
				open.select((key) -> perform((Runnable) key.attachment()), millisToNextTimer());
				for (Runnable task = this.tasks.poll(); task != null; task = this.tasks.poll()) {
					perform(task);
				}
				while (!this.timers.isEmpty() && this.timers.element().at() - System.nanoTime() <= 0) {
					perform(this.timers.remove().task());
				}
			}
			for (SelectionKey key : List.copyOf(open.keys())) {
				key.channel().close();
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	// To a selector, 0 means no limit.
	private long millisToNextTimer() {
		Timer next = this.timers.peek();
		return (next != null) ? Math.max(1, TimeUnit.NANOSECONDS.toMillis(next.at() - System.nanoTime())) : 0;
	}

	private static void perform(Runnable task) {
		try {
			task.run();
		}
		catch (RuntimeException | Error ex) {
			logger.error("A step of forwarding failed", ex);
		}
	}

	@Override
	public void close() {
		this.closed = true;
		Selector open = this.selector;
		if (open != null) {
			open.wakeup();
		}
	}

	private record Timer(long at, Runnable task) {
	}

}
