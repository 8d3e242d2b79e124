package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.stream.StreamSupport;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.convert.ConverterNotFoundException;

/**
 * Takes a section whose lines are all commented out for no section. YAML gives it the
 * value "", which Boot cannot convert.
 */
final class BlankSections extends AbstractBindHandler {

	private static final List<ConfigurationPropertyName> SECTIONS = List.of(
			ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX),
			ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX + ".pod"));

	BlankSections(BindHandler parent) {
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
		return blank ? null : super.onFailure(name, target, context, error);
	}

}
