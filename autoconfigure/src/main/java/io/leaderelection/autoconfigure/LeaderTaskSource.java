package io.leaderelection.autoconfigure;

import java.util.List;

import io.leaderelection.runtime.NamedTask;

/**
 * Tasks that are not beans themselves.
 */
interface LeaderTaskSource {

	List<NamedTask> tasks();

}
