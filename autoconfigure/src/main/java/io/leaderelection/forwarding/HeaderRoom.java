package io.leaderelection.forwarding;

import java.util.Map;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.unit.DataSize;

/**
 * Adds room for the seal to the web server's limit on headers, so that a request just
 * under that limit can still be forwarded.
 */
final class HeaderRoom implements BeanFactoryPostProcessor {

	private static final String LIMIT = "server.max-http-request-header-size";

	private static final String SOURCE = "leaderElectionHeaderRoom";

	private static final int BOOTS_DEFAULT = 8 << 10;

	private static final int ROOM = 2 << 10;

	private final ConfigurableEnvironment environment;

	HeaderRoom(ConfigurableEnvironment environment) {
		this.environment = environment;
	}

	@Override
	public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
		long limit = Binder.get(this.environment)
			.bind(LIMIT, DataSize.class)
			.map(DataSize::toBytes)
			.orElse((long) BOOTS_DEFAULT);
		if (limit > 0 && !this.environment.getPropertySources().contains(SOURCE)) {
			this.environment.getPropertySources()
				.addFirst(new MapPropertySource(SOURCE, Map.of(LIMIT, (limit + ROOM) + "B")));
		}
	}

}
