package io.leaderelection.autoconfigure;

import java.util.List;

import io.leaderelection.LeaderTask;

/**
 * Tasks that are not beans themselves.
 */
interface LeaderTaskSource {

	List<LeaderTask> tasks();

}
