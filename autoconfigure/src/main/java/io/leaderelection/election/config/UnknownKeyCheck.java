package io.leaderelection.election.config;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.election.support.LogText;
import io.leaderelection.election.support.MisconfigurationException;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.Name;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Refuses misspelt keys. Boot's own check ignores the environment, and takes a known key
 * with a blank value for an unknown one.
 */
public final class UnknownKeyCheck {

	private static final Pattern SERVICE_LINK = Pattern.compile("\\.(service\\.host|port)\\b");

	private UnknownKeyCheck() {
	}

	public static void check(Environment environment) {
		ConfigurationPropertyName prefix = ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX);
		List<ConfigurationPropertyName> known = keys().map(prefix::append).toList();
		for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
			if (source instanceof IterableConfigurationPropertySource names) {
				names.stream()
					.filter((name) -> prefix.isAncestorOf(name) && !known.contains(name) && !isServiceLink(name, source)
							&& !isBlankSection(name, source))
					.findFirst()
					.ifPresent((name) -> {
						// Not its value, which may be a secret that was meant for
						// elsewhere.
						throw new MisconfigurationException(
								prefix + "." + LogText.of(name.subName(1).toString())
										+ " is set, but there is no such property.",
								"Remove it, or use one of: " + keys().collect(Collectors.joining(", ")) + ".");
					});
			}
		}
	}

	private static boolean isBlankSection(ConfigurationPropertyName name, ConfigurationPropertySource source) {
		return BlankSections.isBlankSection(name, source.getConfigurationProperty(name));
	}

	// The kubelet sets variables for each Service in the namespace, whatever its name.
	private static boolean isServiceLink(ConfigurationPropertyName name, ConfigurationPropertySource source) {
		return source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource
				&& SERVICE_LINK.matcher(name.toString()).find();
	}

	private static Stream<String> keys() {
		return keys(LeaderElectionProperties.class);
	}

	// By the constructor, since Boot gives a native image no hints for the fields.
	private static Stream<String> keys(Class<?> type) {
		return Stream.of(type.getDeclaredConstructors()[0].getParameters()).flatMap((component) -> {
			Name name = component.getAnnotation(Name.class);
			String key = (name != null) ? name.value() : DataObjectPropertyName.toDashedForm(component.getName());
			return component.getType().isRecord() ? keys(component.getType()).map((nested) -> key + "." + nested)
					: Stream.of(key);
		});
	}

}
