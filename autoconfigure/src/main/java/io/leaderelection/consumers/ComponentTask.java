package io.leaderelection.consumers;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import io.leaderelection.LeaderTask;
import io.leaderelection.Term;
import io.leaderelection.election.scope.RestartingTask;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;

/**
 * Keeps components running for a term.
 */
final class ComponentTask implements LeaderTask {

	private static final long POLL_MILLIS = 100;

	private final String name;

	private final Finder finder;

	private volatile @Nullable ListableBeanFactory beans;

	private volatile boolean allowsOverlap;

	ComponentTask(String name, Finder finder) {
		this.name = name;
		this.finder = finder;
	}

	/** The component task behind a bean, if any, from now on tied to these beans. */
	static Optional<ComponentTask> bind(LeaderTask bean, ListableBeanFactory beans) {
		if (unwrap(bean) instanceof ComponentTask task) {
			task.beans = beans;
			return Optional.of(task);
		}
		return Optional.empty();
	}

	/** What does a task's work, behind proxies and {@link LeaderTask#restarting}. */
	static Object unwrap(LeaderTask task) {
		return Proxies.target(RestartingTask.unwrap(Proxies.target(task)));
	}

	void allowOverlap() {
		this.allowsOverlap = true;
	}

	boolean allowsOverlap() {
		return this.allowsOverlap;
	}

	List<Lifecycle> components() {
		return this.finder.find(this.beans);
	}

	@Override
	public void run(Term term) throws InterruptedException {
		TermWork work = TermWork.ofThisThread();
		List<Component> started = new ArrayList<>();
		try {
			for (Lifecycle lifecycle : components()) {
				if (term.shouldContinue()) {
					Component component = new Component(lifecycle);
					// First, because a start that throws may have got halfway.
					started.add(component);
					component.start(this.name, work);
				}
			}
			while (term.shouldContinue()) {
				started.forEach(Component::checkRunning);
				Thread.sleep(POLL_MILLIS);
			}
		}
		finally {
			Component.stopAll(started);
		}
	}

	interface Finder {

		List<Lifecycle> find(@Nullable ListableBeanFactory beans);

	}

}
