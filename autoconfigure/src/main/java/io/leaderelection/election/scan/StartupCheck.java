package io.leaderelection.election.scan;

import java.util.Map;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * A bean that stops startup, by throwing, over what {@link BeanScan} shows it. It gets
 * each bean's type by name. A bean that is not made yet has its declared type.
 */
public interface StartupCheck {

	/** Judges its own context, once the eager singletons are made. */
	void checkOwn(Map<String, Class<?>> types);

	/** Judges its own context again, once the components have started. */
	default void checkStarted() {
	}

	/** Judges a parent or child context that has no check of this class. */
	void checkRelative(ConfigurableApplicationContext relative, Map<String, Class<?>> types);

}
