package io.leaderelection.test;

import org.junit.jupiter.api.Nested;

import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;

class Boot4SliceTests {

	@Nested
	@WebMvcTest
	class Leader extends WebSliceContract {

	}

	@Nested
	@WebMvcTest
	class Follower extends WebSliceContract.OnAFollower {

	}

}
