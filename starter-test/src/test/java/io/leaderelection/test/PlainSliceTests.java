package io.leaderelection.test;

import io.leaderelection.TestLeadership;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;

@JsonTest
@Import(Shop.Work.class)
@AutoConfigureLeadership(leader = false)
class PlainSliceTests {

	@Test
	void anImportedBeanIsGuarded(@Autowired Shop.Work work, @Autowired TestLeadership election) {
		work.scheduled();
		assertThat(work.done()).isEmpty();
		election.grant();
		work.scheduled();
		assertThat(work.done()).contains("event", "scheduled");
	}

}
