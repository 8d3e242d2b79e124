package io.leaderelection.kubernetes;

import java.time.Instant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

import io.leaderelection.election.LeaseRecord;
import io.leaderelection.election.Request;

/**
 * How records are written as Lease objects.
 */
interface StoredForm {

	LeaseRecord decode(JsonNode lease);

	ObjectNode encode(Request request, Instant now);

}
