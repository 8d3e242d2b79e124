package io.leaderelection.spi;

import org.springframework.context.Lifecycle;

/**
 * The service behind the static methods of {@code LeaderTask}.
 *
 * @param <T> that type, which is not named here because it depends on this package
 */
public interface TaskFactory<T> {

	T of(Lifecycle component);

	T ofListener(String id);

	T restarting(T task);

	T allowingOverlap(T task);

}
