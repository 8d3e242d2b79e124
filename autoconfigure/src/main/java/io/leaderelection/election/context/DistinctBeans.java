package io.leaderelection.election.context;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Finds beans that run for a whole term, each once.
 */
public final class DistinctBeans {

	private DistinctBeans() {
	}

	/**
	 * A scoped bean is listed twice, as a proxy and as its target. The target is the one
	 * to run, because a call through a {@code @RefreshScope} proxy blocks every refresh
	 * while it lasts. It is looked up at each use, so that the next term gets the
	 * refreshed one.
	 */
	public static <T> Map<String, Supplier<T>> of(ListableBeanFactory beans, Class<T> type) {
		Map<String, Supplier<T>> found = new LinkedHashMap<>();
		Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
		for (String name : beans.getBeanNamesForType(type)) {
			if (ScopedProxyUtils.isScopedTarget(name)) {
				// Made now, so that one which cannot be made stops startup.
				beans.getBean(name);
				found.put(ScopedProxyUtils.getOriginalBeanName(name), () -> beans.getBean(name, type));
			}
			else if (!beans.containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(name))
					&& type.isInstance(beans.getBean(name))) {
				T bean = beans.getBean(name, type);
				if (seen.add(bean)) {
					found.put(name, () -> bean);
				}
			}
		}
		return found;
	}

}
