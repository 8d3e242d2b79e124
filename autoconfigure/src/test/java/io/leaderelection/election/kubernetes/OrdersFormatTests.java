package io.leaderelection.election.kubernetes;

import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseRecords;
import io.leaderelection.jobs.rules.Orders;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class OrdersFormatTests {

	@Test
	void theQueuesAnnotationIsNoOrderToAJobOfAnyRelease() {
		LeaseRecord base = LeaseRecords.of("", 0, null, 1, 1, new ObjectMapper().createObjectNode());
		JsonNode annotations = OrdersFormat.encode(base, LeaseRecord.QUEUES, "1 1").at("/metadata/annotations");
		// 0.3.0 takes each name with ".leaderelection.io/" in it for an order.
		assertThat(annotations).hasToString("{\"leaderelection.io/queues\":\"1 1\"}");
		Map<String, String> orders = OrdersFormat.decode(annotations);
		assertThat(orders).isEqualTo(Map.of(LeaseRecord.QUEUES, "1 1"));
		assertThat(new Orders(orders).unknownTo(List.of())).isEmpty();
	}

}
