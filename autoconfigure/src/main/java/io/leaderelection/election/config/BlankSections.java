package io.leaderelection.election.config;

import java.util.List;
import java.util.Objects;
import java.util.stream.StreamSupport;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConverterNotFoundException;

/**
 * Takes a section whose lines are all commented out for no section. YAML gives it the
 * value "", which Boot cannot convert. Nor can it convert a blank number or flag, as a
 * placeholder with an empty default leaves it, so that counts as not set too.
 */
public final class BlankSections extends AbstractBindHandler {

	private static final List<ConfigurationPropertyName> SECTIONS = List.of(
			ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX),
			ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX + ".pod"),
			ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX + ".forwarding"));

	public BlankSections(BindHandler parent) {
		super(parent);
	}

	static boolean isBlankSection(ConfigurationPropertyName name, @Nullable ConfigurationProperty property) {
		return SECTIONS.contains(name) && property != null && property.getValue().toString().isBlank();
	}

	@Override
	public @Nullable Object onFailure(ConfigurationPropertyName name, Bindable<?> target, BindContext context,
			Exception error) throws Exception {
		boolean blank = error instanceof ConverterNotFoundException && SECTIONS.contains(name)
				&& StreamSupport.stream(context.getSources().spliterator(), false)
					.anyMatch((source) -> isBlankSection(name, source.getConfigurationProperty(name)));
		return (blank || isBlankValue(name, error)) ? null : super.onFailure(name, target, context, error);
	}

	// A blank is first converted to null, which a primitive then refuses.
	private static boolean isBlankValue(ConfigurationPropertyName name, Exception error) {
		return SECTIONS.get(0).isAncestorOf(name) && error instanceof ConversionFailedException failed
				&& Objects.toString(failed.getValue(), "").isBlank();
	}

}
