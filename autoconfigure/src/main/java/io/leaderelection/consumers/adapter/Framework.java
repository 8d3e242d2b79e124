package io.leaderelection.consumers.adapter;

import java.util.List;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;

/**
 * What one library's types mean to a task. The defaults are the answers for objects of
 * other libraries.
 */
interface Framework {

	List<Adapter> adapters(Object component);

	/** The ids of listeners that are in no registry. */
	default List<String> otherIds(ListableBeanFactory beans) {
		return List.of();
	}

	/** What works for this listener, besides a container with that very id. */
	default List<Lifecycle> othersWithId(String id, ListableBeanFactory beans) {
		return List.of();
	}

	/** What a task runs in this component's place, in the order of their start. */
	default List<Lifecycle> standIns(Object component, ListableBeanFactory beans) {
		return List.of();
	}

	/** What the bean starts and stops, though Spring also knows them as beans. */
	default List<Object> parts(Object bean) {
		return List.of();
	}

	/** As {@link #parts}, for a bean that does not list them. */
	default boolean starts(Object bean, Object component) {
		return false;
	}

}
