package io.leaderelection.election.kubernetes;

import java.time.Instant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;

/**
 * How records are written as Lease objects.
 */
public interface StoredForm {

	LeaseRecord decode(JsonNode lease);

	ObjectNode encode(Request request, Instant now);

}
