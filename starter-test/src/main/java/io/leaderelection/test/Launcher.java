package io.leaderelection.test;

import java.util.Map;
import java.util.function.Consumer;

import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Starts the application, once for each replica.
 */
interface Launcher {

	/**
	 * Returns when the application is ready.
	 * @param properties these win over all others
	 * @param prepare is given the context before it has any bean
	 */
	void launch(Map<String, String> properties, Consumer<ConfigurableApplicationContext> prepare);

	static Launcher of(Class<?>[] sources) {
		return (properties, prepare) -> {
			SpringApplication application = new SpringApplication(sources);
			application.addInitializers((ConfigurableApplicationContext context) -> prepare.accept(context));
			application.run(properties.entrySet().stream().map((property) -> "--" + property).toArray(String[]::new));
		};
	}

}
