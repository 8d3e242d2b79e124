package io.leaderelection.election.rules;

import java.net.URI;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class AddressesTests {

	@ParameterizedTest
	@ValueSource(strings = { "", "a b", "host:80", "/path", "//host", "http://", "http://[::1", "http://a:65536",
			"http://a\nb", "javascript:alert(1)", "http://user@host" })
	void aMalformedOneGivesNone(String published) {
		assertThat(Addresses.parse(published)).isEmpty();
	}

	@Test
	void theLimitsThemselvesAreAllowed() {
		String longest = "http://[fd00::7]:65535/" + "a".repeat(Addresses.MAX_LENGTH - 23);
		assertThat(Addresses.parse(longest)).contains(URI.create(longest));
		assertThat(Addresses.parse(longest + "a")).isEmpty();
	}

}
