package bystander;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/**
 * Handlers whose type has fields that only the application's own mapper hides.
 */
@RestController
class Accounts {

	@Bean
	static JsonMapper jsonMapper() {
		return JsonMapper.builder().addMixIn(Account.class, Hidden.class).build();
	}

	@GetMapping("/account")
	Account show() {
		return new Account();
	}

	@PostMapping("/account")
	String save(@RequestBody Account account) {
		return "admin: " + account.admin;
	}

	@PostMapping("/type")
	String type(@RequestHeader("Content-Type") String type) {
		return type;
	}

	@GetMapping("/broken")
	void broken() {
		throw new IllegalStateException("Broken");
	}

	public static class Account {

		public String name = "Ann";

		public String password = "secret";

		public boolean admin;

	}

	@JsonIgnoreProperties({ "password", "admin" })
	interface Hidden {

	}

}
