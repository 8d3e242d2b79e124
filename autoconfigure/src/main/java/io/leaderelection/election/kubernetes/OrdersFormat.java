package io.leaderelection.election.kubernetes;

import java.util.HashMap;
import java.util.Map;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.rules.LeaseRecord;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of orders: one annotation each, so that {@code kubectl annotate} can
 * give one without touching another. The order {@code pause/report} is
 * {@code pause.leaderelection.io/report}. The queues' is outside that domain, so that
 * 0.3.0 does not warn of it. Every later release must read this.
 */
final class OrdersFormat {

	private static final String DOMAIN = ".leaderelection.io/";

	private OrdersFormat() {
	}

	/** The record as it was read, with its version and UID, and one order changed. */
	static ObjectNode encode(LeaseRecord base, String key, @Nullable String value) {
		ObjectNode lease = LeaseFormat.copyOf(base.source());
		ObjectNode annotations = lease.withObjectProperty("metadata").withObjectProperty("annotations");
		String annotation = key.equals(LeaseRecord.QUEUES) ? key : key.replace("/", DOMAIN);
		if (value != null) {
			annotations.put(annotation, value);
		}
		else {
			annotations.remove(annotation);
		}
		return lease;
	}

	static Map<String, String> decode(JsonNode annotations) {
		Map<String, String> orders = new HashMap<>();
		for (Map.Entry<String, JsonNode> annotation : annotations.properties()) {
			if (annotation.getKey().contains(DOMAIN) || annotation.getKey().equals(LeaseRecord.QUEUES)) {
				orders.put(annotation.getKey().replace(DOMAIN, "/"), annotation.getValue().asText());
			}
		}
		return Map.copyOf(orders);
	}

}
