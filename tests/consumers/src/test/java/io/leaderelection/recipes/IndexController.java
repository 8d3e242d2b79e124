package io.leaderelection.recipes;

import io.leaderelection.LeaderOnly;

import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class IndexController {

	private final SearchIndex index;

	IndexController(SearchIndex index) {
		this.index = index;
	}

	@LeaderOnly
	@PostMapping("/documents")
	void add(@RequestBody String document) {
		this.index.add(document);
	}

}
