package io.leaderelection.autoconfigure;

import io.leaderelection.election.config.ElectionPlan;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.context.support.GenericApplicationContext;
import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;

class RevisionTests {

	private static final String LONGEST = "123456789-123456789-123456789-123456789-123456789-123456789-123";

	/** The downward API gives an empty value for a label that the pod lacks. */
	@ParameterizedTest
	@CsvSource({ "7d9f8b6c5d, 7d9f8b6c5d", "'', unknown", LONGEST + "4, " + LONGEST })
	void itIsTheVariableAndNeverEmptyOrLong(String variable, String revision) {
		GenericApplicationContext context = new GenericApplicationContext();
		context.setEnvironment(new MockEnvironment().withProperty("POD_REVISION", variable));
		assertThat(ElectionPlan.current(context).revision()).isEqualTo(revision);
	}

}
