package io.leaderelection.test;

import org.junit.jupiter.api.Nested;

import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;

class Boot3SliceTests {

	@Nested
	@WebMvcTest
	class Leader extends WebSliceContract {

	}

	@Nested
	@WebMvcTest
	class Follower extends WebSliceContract.OnAFollower {

	}

}
