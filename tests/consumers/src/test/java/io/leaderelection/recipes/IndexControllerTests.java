package io.leaderelection.recipes;

import io.leaderelection.TestLeadership;
import io.leaderelection.test.AutoConfigureLeadership;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

import static org.mockito.Mockito.only;
import static org.mockito.Mockito.verify;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

@WebMvcTest
@ContextConfiguration(classes = IndexController.class)
@AutoConfigureLeadership(leader = false)
@DirtiesContext
class IndexControllerTests {

	@MockitoBean
	private SearchIndex index;

	@Test
	void onlyTheLeaderTakesADocument(@Autowired MockMvc mvc, @Autowired TestLeadership election) throws Exception {
		mvc.perform(post("/documents").content("refused"))
			.andExpect(status().isServiceUnavailable())
			.andExpect(header().string("Retry-After", "1"));
		election.grant();
		mvc.perform(post("/documents").content("taken")).andExpect(status().isOk());
		verify(this.index, only()).add("taken");
	}

}
