package io.leaderelection.sample.controller;

import java.util.Map;

import com.fasterxml.jackson.databind.JsonNode;

import org.springframework.context.annotation.Profile;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * It is not leader work, so every replica answers, also while nobody leads.
 */
@RestController
@Profile("controller")
class MirrorWebhook {

	@PostMapping("/validate")
	Map<String, Object> validate(@RequestBody JsonNode review) {
		String uid = review.at("/request/uid").asText();
		Map<String, Object> response = review.at("/request/object/data").has("password")
				? Map.of("uid", uid, "allowed", false, "status", Map.of("message", "A password belongs in a Secret"))
				: Map.of("uid", uid, "allowed", true);
		return Map.of("apiVersion", "admission.k8s.io/v1", "kind", "AdmissionReview", "response", response);
	}

}
