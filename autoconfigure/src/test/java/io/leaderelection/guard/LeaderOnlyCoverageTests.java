package io.leaderelection.guard;

import io.leaderelection.LeaderOnly;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Which methods the annotation on a class speaks for.
 */
class LeaderOnlyCoverageTests {

	@ParameterizedTest
	@CsvSource(textBlock = """
			own,           true
			internal,      true
			scheduled,     true
			privateHelper, false
			staticHelper,  false
			handle,        false
			toString,      false
			""")
	void allButHelpersAndWhatEveryReplicaNeeds(String method, boolean covered) {
		assertThat(Coverage.covers(ReflectionUtils.findMethod(Guarded.class, method), Guarded.class))
			.isEqualTo(covered);
	}

	@LeaderOnly
	@SuppressWarnings("unused")
	static class Guarded extends BaseJobs.Library {

		void own() {
		}

		@Scheduled(fixedDelay = 1)
		private void scheduled() {
		}

		private void privateHelper() {
		}

		static void staticHelper() {
		}

		@ExceptionHandler
		void handle() {
		}

		@Override
		public String toString() {
			return "";
		}

	}

}
