package io.leaderelection.interop;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.integration.leader.Candidate;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the candidates of the application's own initiators, such as a
 * {@code LockRegistryLeaderInitiator}. Those have their own election.
 */
final class ForeignCandidates {

	private ForeignCandidates() {
	}

	// The initiators share no interface, and none of them tells its candidate.
	static Set<Object> in(ListableBeanFactory beans) {
		Set<Object> found = Collections.newSetFromMap(new IdentityHashMap<>());
		for (Lifecycle bean : beans.getBeansOfType(Lifecycle.class, false, false).values()) {
			Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
			ReflectionUtils.doWithFields(target.getClass(), (field) -> {
				ReflectionUtils.makeAccessible(field);
				found.add(field.get(target));
			}, (field) -> field.getDeclaringClass().getSimpleName().contains("LeaderInitiator")
					&& Candidate.class.isAssignableFrom(field.getType()));
		}
		return found;
	}

}
