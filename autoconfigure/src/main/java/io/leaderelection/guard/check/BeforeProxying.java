package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.guard.ResultTracker;
import io.leaderelection.guard.async.ReactorThreadTracker;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;

/**
 * Sees each bean as its author wrote it, before any other post-processor does.
 */
final class BeforeProxying implements MergedBeanDefinitionPostProcessor {

	static final Obstacle TOO_EARLY = new Obstacle(
			"the bean is made before Spring can proxy it, for a BeanPostProcessor or BeanFactoryPostProcessor",
			"Have that post-processor take an ObjectProvider of the bean, or move the method to a bean of its own.");

	private final DefaultListableBeanFactory beans;

	private final Map<String, Class<?>> made = new ConcurrentHashMap<>();

	private final AnnotatedMethods covered;

	private final AnnotatedMethods leaderWork = new AnnotatedMethods(FollowerRunCheck::isLeaderWork);

	private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

	private final CallerWiring callers;

	private final ListenerCalls listeners;

	BeforeProxying(DefaultListableBeanFactory beans, AnnotatedMethods covered, CallerWiring callers,
			ListenerCalls listeners) {
		this.listeners = listeners;
		this.callers = callers;
		this.beans = beans;
		this.covered = covered;
	}

	@Override
	public void postProcessMergedBeanDefinition(RootBeanDefinition definition, Class<?> type, String name) {
		if (this.leaderWork.of(type).isEmpty()) {
			return;
		}
		List<Method> methods = this.covered.of(type);
		PlacementCheck.check(name, type, methods);
		ProxyBypassCheck.check(name, type, methods, definition);
		checkCallers(name, type, ProxyBypassCheck.callbacks(type, definition));
		if (methods.isEmpty()) {
			return;
		}
		if (methods.stream()
			.anyMatch((method) -> KotlinDetector.isSuspendingFunction(method)
					|| ResultTracker.reactiveAdapter(method.getReturnType()) != null)) {
			// Early, since another library's hook that comes first hides a task's origin.
			ReactorThreadTracker.install();
		}
		if (this.beans.containsBeanDefinition(name)) {
			this.made.put(name, type);
			if (needsSubclass(ClassUtils.getUserClass(type), methods)) {
				this.beans.getBeanDefinition(name).setAttribute(AutoProxyUtils.PRESERVE_TARGET_CLASS_ATTRIBUTE, true);
			}
		}
	}

	void checkCallers(String name, Class<?> type, List<String> callbacks) {
		List<Method> methods = this.leaderWork.of(type);
		if (!methods.isEmpty() && (!callbacks.isEmpty() || !this.checked.contains(type))) {
			FollowerRunCheck.check(name, type, methods, callbacks, this.listeners);
			this.checked.add(type);
		}
	}

	// An interface proxy would lack the method. A subclass would break final methods.
	private static boolean needsSubclass(Class<?> type, List<Method> methods) {
		return methods.stream()
			.filter((method) -> method.getAnnotations().length > 0)
			.anyMatch((method) -> ClassUtils.getAllInterfacesForClassAsSet(type)
				.stream()
				.flatMap((contract) -> Stream.of(contract.getMethods()))
				.noneMatch((declared) -> AopUtils.getMostSpecificMethod(declared, type).equals(method)))
				&& ProxyCheck.finalMethods(type).findAny().isEmpty();
	}

	// This is the only callback that a FactoryBean's product gets.
	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		Class<?> type = ProxyCheck.targetClass(bean);
		List<Method> methods = this.covered.of(type);
		if (!methods.isEmpty()) {
			PlacementCheck.check(name, type, methods);
			if (this.beans.getBeanPostProcessors().stream().noneMatch(AfterProxying.class::isInstance)) {
				throw TOO_EARLY.refuse(name, methods.get(0));
			}
			checkCallers(name, type, List.of());
			this.callers.guardFound();
		}
		return bean;
	}

	/** The class of a bean with covered methods that the factory itself has made. */
	@Nullable Class<?> typeMadeAs(String name) {
		return this.made.get(name);
	}

}
