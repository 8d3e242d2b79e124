package io.leaderelection.election.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.StringUtils;

/**
 * Lets the application's own values win over the variables that a manifest has marked as
 * its defaults. Those are ordinary variables, so that an older image gets them too.
 */
class ManifestDefaults implements ApplicationContextInitializer<ConfigurableApplicationContext> {

	private static final String VARIABLES = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;

	@Override
	public void initialize(ConfigurableApplicationContext context) {
		ConfigurableEnvironment environment = context.getEnvironment();
		Map<String, Object> own = new HashMap<>();
		for (String property : PodShape.list(environment, "DEFAULTS")) {
			ownValue(environment, property)
				.ifPresent((value) -> own.put(LeaderElectionProperties.PREFIX + "." + property, value));
		}
		if (!own.isEmpty()) {
			environment.getPropertySources()
				.addBefore(VARIABLES, new MapPropertySource("leaderElectionOwnValues", own));
		}
	}

	/** What a property would be without the environment's variables. */
	static Optional<String> ownValue(ConfigurableEnvironment environment, String property) {
		List<PropertySource<?>> sources = environment.getPropertySources()
			.stream()
			.filter((source) -> !source.getName().equals(VARIABLES))
			.toList();
		String value = new Binder(ConfigurationPropertySources.from(sources),
				new PropertySourcesPlaceholdersResolver(environment))
			.bind(LeaderElectionProperties.PREFIX + "." + property, String.class)
			.orElse("");
		return Optional.ofNullable(value).filter(StringUtils::hasText).map(String::strip);
	}

}
