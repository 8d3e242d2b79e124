package io.leaderelection.sample;

import io.leaderelection.Leadership;
import org.jspecify.annotations.Nullable;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class SampleController {

	private final Leadership leadership;

	private final CredentialStore store;

	SampleController(Leadership leadership, CredentialStore store) {
		this.leadership = leadership;
		this.store = store;
	}

	@GetMapping("/leader")
	LeaderView leader() {
		return new LeaderView(this.leadership.identity(), this.leadership.isLeader(),
				this.leadership.currentLeader().orElse(null));
	}

	@GetMapping("/credential")
	ResponseEntity<CredentialView> credential() {
		return ResponseEntity.of(this.store.read()
			.map((credential) -> new CredentialView(credential.rotatedBy(), credential.fencingToken())));
	}

	record LeaderView(String replica, boolean leading, @Nullable String leader) {
	}

	record CredentialView(String rotatedBy, long fencingToken) {
	}

}
