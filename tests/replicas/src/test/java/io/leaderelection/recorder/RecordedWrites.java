package io.leaderelection.recorder;

import io.leaderelection.LeaderOnly;

import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Added to an application from outside, to take writes that only the leader may do.
 */
@RestController
public class RecordedWrites {

	public static final String MARK = "Stored the write ";

	@LeaderOnly
	@PostMapping("/writes/{id}")
	public void write(@PathVariable("id") String id) throws InterruptedException {
		// So that a handover finds some under way.
		Thread.sleep(50);
		System.out.println(MARK + id);
	}

}
