package io.leaderelection.guard.key;

import java.util.List;
import java.util.Optional;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class KeyTextTests {

	@Test
	void aValueWithATextOfItsOwnIsAKey() {
		assertThat(KeyText.of(42L)).isEqualTo("42");
	}

	@ParameterizedTest
	@ValueSource(strings = { "Jo.Smith@facade-studio.example", "Jo.Smith@facade", "java.lang.Object@1b6d3586",
			"[B@12345", "" })
	void anyStringIsAKey(String key) {
		assertThat(KeyText.of(key)).isEqualTo(key);
		assertThat(KeyText.of(Optional.of(key))).isEqualTo(key);
	}

	@ParameterizedTest
	@ValueSource(strings = { "Jo.Smith@facade-studio.example", "Jo.Smith@decade.example", "Jo.Smith@faded--x.example" })
	void soIsAValueThatHoldsAMailAddress(String address) {
		assertThat(KeyText.of(List.of(address))).isEqualTo("[" + address + "]");
	}

	@Test
	void oneWithoutIsRefusedWhateverItsHashCodeLooksLike() {
		assertThatIllegalArgumentException().isThrownBy(() -> KeyText.of(new Tenant()))
			.withMessageContaining("Object.toString()");
	}

	private static final class Tenant {

		@Override
		public boolean equals(Object other) {
			return other instanceof Tenant;
		}

		@Override
		public int hashCode() {
			return 7;
		}

	}

}
