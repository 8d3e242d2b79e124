package io.leaderelection.test;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import org.springframework.boot.test.context.ReactiveWebMergedContextConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextLoadException;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.SmartContextLoader;
import org.springframework.test.context.web.WebMergedContextConfiguration;
import org.springframework.util.ReflectionUtils;

/**
 * Loads a test's context again, the way Spring loaded it, so that every annotation of the
 * test holds for the replicas.
 *
 * @param own the test's own context
 */
record TestContextLauncher(MergedContextConfiguration test, ConfigurableApplicationContext own,
		TestFixtures fixtures) implements Launcher {

	private static final String DYNAMIC_PROPERTIES = "Dynamic Test Properties";

	/** These may start a server each time. The replicas use the test's. */
	private static final Set<String> ONLY_ONCE = Set.of("DynamicPropertiesContextCustomizer",
			"EmbeddedKafkaContextCustomizer");

	@Override
	public void launch(Map<String, String> properties, Consumer<ConfigurableApplicationContext> prepare) {
		Set<ContextCustomizer> customizers = new LinkedHashSet<>(this.test.getContextCustomizers());
		customizers.removeIf((customizer) -> customizer instanceof ClusterCustomizerFactory.ClusterCustomizer
				|| ONLY_ONCE.contains(customizer.getClass().getSimpleName()));
		customizers.add((context, configuration) -> {
			putFirst(context.getEnvironment().getPropertySources(), properties);
			this.fixtures.shareWith(context);
			prepare.accept(context);
		});
		try {
			((SmartContextLoader) Objects.requireNonNull(this.test.getContextLoader()))
				.loadContext(configuration(properties, customizers));
		}
		catch (ContextLoadException ex) {
			ReflectionUtils.rethrowRuntimeException(Objects.requireNonNullElse(ex.getCause(), ex));
		}
		catch (Exception ex) {
			ReflectionUtils.rethrowRuntimeException(ex);
		}
	}

	private void putFirst(MutablePropertySources sources, Map<String, String> properties) {
		PropertySource<?> dynamic = this.own.getEnvironment().getPropertySources().get(DYNAMIC_PROPERTIES);
		if (dynamic != null) {
			sources.addFirst(dynamic);
		}
		sources.addFirst(new MapPropertySource("testReplica", Map.copyOf(properties)));
	}

	/**
	 * The properties are inlined too, since Boot reads some before any customizer runs.
	 */
	private MergedContextConfiguration configuration(Map<String, String> properties,
			Set<ContextCustomizer> customizers) {
		String[] inlined = Stream
			.concat(Stream.of(this.test.getPropertySourceProperties()),
					properties.entrySet().stream().map(Object::toString))
			.toArray(String[]::new);
		MergedContextConfiguration plain = new MergedContextConfiguration(this.test.getTestClass(),
				this.test.getLocations(), this.test.getClasses(), this.test.getContextInitializerClasses(),
				this.test.getActiveProfiles(), this.test.getPropertySourceDescriptors(), inlined, customizers,
				this.test.getContextLoader(), null, null);
		if (this.test instanceof WebMergedContextConfiguration web) {
			return new WebMergedContextConfiguration(plain, web.getResourceBasePath());
		}
		return (this.test instanceof ReactiveWebMergedContextConfiguration)
				? new ReactiveWebMergedContextConfiguration(plain) : plain;
	}

}
