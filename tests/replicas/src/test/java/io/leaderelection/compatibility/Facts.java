package io.leaderelection.compatibility;

import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * Turns JSON into lines, so that a later version may add to it and reorder it.
 */
final class Facts {

	private Facts() {
	}

	/** One {@code path=value} for each leaf. An array's items go by name, if any. */
	static Stream<String> of(String path, JsonNode node) {
		if (node.isObject()) {
			return node.propertyStream().flatMap((field) -> of(path + "/" + field.getKey(), field.getValue()));
		}
		if (node.isArray()) {
			return node.valueStream()
				.flatMap((item) -> of(path + "[" + item.path("name").asText(item.path("tag").asText()) + "]", item));
		}
		return Stream.of(path + "=" + node);
	}

}
