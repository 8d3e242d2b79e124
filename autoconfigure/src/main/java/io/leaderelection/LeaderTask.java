package io.leaderelection;

import java.util.ServiceLoader;

import io.leaderelection.spi.TaskFactory;

import org.springframework.context.Lifecycle;

/**
 * Long-running leader work. Each bean of this type runs once per term, on a thread of its
 * own, and never twice at once.
 */
@FunctionalInterface
public interface LeaderTask {

	/**
	 * Does the work. When this replica stops leading, {@link Term#shouldContinue()} turns
	 * false and the thread is interrupted. A handover waits for the run to end, and
	 * liveness is down while it outlasts the drain timeout. Returning early leaves the
	 * replica leading.
	 * @param term the term this run belongs to
	 * @throws Exception to make the replica step down and wait a few seconds before it
	 * stands again
	 */
	void run(Term term) throws Exception;

	/**
	 * A task that starts the component with each term and stops it when the term ends.
	 * The run ends only when the component has stopped, however long that takes. It fails
	 * if the component does not start, or stops during the term. The calls that a
	 * listener container, a Spring Integration endpoint or Quartz makes are work of the
	 * term: a handover waits for them, and a loss interrupts them and gives their
	 * messages back. Startup stops if a handover would lose messages, or could not wait
	 * for them.
	 * <p>
	 * Make the result a bean, directly or through {@link #restarting}, or give it to
	 * {@link Shards#run} while beans are made. Spring then no longer starts or stops the
	 * component, whatever its auto-startup says. Of a registry's containers or of input
	 * bindings, one whose auto-startup is off stays stopped, unless it is off for all.
	 * @param component one whose {@code stop()} returns, or whose {@code stop(Runnable)}
	 * calls back, when its work has ended
	 */
	static LeaderTask of(Lifecycle component) {
		return factory().of(component);
	}

	/**
	 * As {@link #of}, for the container of a {@code @KafkaListener}, {@code @JmsListener}
	 * or {@code @RabbitListener}, or for an input binding of Spring Cloud Stream. The
	 * task must be a bean, or be given to {@link Shards#run}.
	 * @param id the annotation's {@code id}, or the binding's name. An unknown one stops
	 * startup.
	 */
	static LeaderTask ofListener(String id) {
		return factory().ofListener(id);
	}

	/**
	 * A task that runs the given one again when it throws an exception, after a wait that
	 * grows with each failure. The replica keeps its term. An {@link Error} still makes
	 * it step down, and a task that returns is not run again.
	 */
	static LeaderTask restarting(LeaderTask task) {
		return factory().restarting(task);
	}

	/**
	 * Accepts that a component has work whose end cannot be seen, as when a listener
	 * returns a future. That work can overlap with the next leader's, and is not given
	 * back after a loss. The component still runs only on the leader.
	 * @param task from {@link #of} or {@link #ofListener}, directly or through
	 * {@link #restarting}. Any other has no need of this.
	 * @return the same task, which startup then no longer refuses for that reason
	 */
	static LeaderTask allowingOverlap(LeaderTask task) {
		return factory().allowingOverlap(task);
	}

	@SuppressWarnings("unchecked")
	private static TaskFactory<LeaderTask> factory() {
		return ServiceLoader.load(TaskFactory.class, LeaderTask.class.getClassLoader()).iterator().next();
	}

}
