package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.LeaderOnlyAdvisor;

import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.target.AbstractBeanFactoryBasedTargetSource;
import org.springframework.asm.Type;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Asks of an object that Spring hands out whether a call on it reaches the guard.
 */
final class ProxyCheck {

	private static final Obstacle NOT_OVERRIDDEN = new Obstacle(
			"it is package-private, and the bean's proxy is in another package or class loader",
			"Make the method public or protected.");

	private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

	private final LostMessageCheck lostMessages;

	private final AnnotatedMethods covered;

	ProxyCheck(AnnotatedMethods covered, Environment environment) {
		this.lostMessages = new LostMessageCheck(environment);
		this.covered = covered;
	}

	/**
	 * Refuses the object unless it guards the covered methods of the given class.
	 * @param unproxied what to say if the object has no guard at all
	 */
	void check(String bean, Object exposed, Class<?> type, Obstacle unproxied) {
		List<Method> methods = this.covered.of(type);
		if (methods.isEmpty()) {
			return;
		}
		this.lostMessages.check(bean, type, methods);
		for (Object layer = exposed; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
			if (!Proxy.isProxyClass(layer.getClass())) {
				checkSubclass(bean, layer.getClass(), methods);
			}
			// A scoped proxy's targets are beans, and are checked as they are made.
			if (proxy.getTargetSource() instanceof AbstractBeanFactoryBasedTargetSource
					|| Stream.of(proxy.getAdvisors()).anyMatch(LeaderOnlyAdvisor.class::isInstance)) {
				return;
			}
		}
		throw unproxied.refuse(bean, methods.get(0));
	}

	/** The class whose code runs when the object is called. */
	static Class<?> targetClass(Object bean) {
		return ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
	}

	private void checkSubclass(String bean, Class<?> proxyClass, List<Method> methods) {
		for (Method method : methods) {
			if (!Coverage.canOverride(proxyClass, method)) {
				throw NOT_OVERRIDDEN.refuse(bean, method);
			}
		}
		Class<?> type = ClassUtils.getUserClass(proxyClass);
		if (!this.checked.contains(type)) {
			finalMethods(type).filter((method) -> !Modifier.isProtected(method.getModifiers()))
				.filter((method) -> usesFields(type, method))
				.findFirst()
				.ifPresent((method) -> {
					throw new Obstacle(
							"the bean needs a proxy, on which its final method " + method.getName()
									+ "() would see null fields",
							"Remove final from that method, or make it private. In Kotlin, make it open.")
						.refuse(bean, methods.get(0));
				});
			this.checked.add(type);
		}
	}

	// The proxy passes on a call of any method that it can override.
	private static boolean usesFields(Class<?> type, Method method) {
		ClassFiles files = new ClassFiles(type);
		OwnCalls calls = new OwnCalls(files);
		Predicate<ClassFiles.Code> onProxy = (code) -> !files.isBean(code.owner())
				|| code.is(Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC);
		ClassFiles.Code start = files.resolve(Type.getInternalName(type), ClassFiles.signature(method), true);
		return start != null && Stream.concat(Stream.of(start), calls.reachedFrom(start, onProxy).stream())
			.filter(onProxy)
			.anyMatch((code) -> calls.flowOf(code).usesFields());
	}

	/** The application's final methods that would be called on the proxy. */
	static Stream<Method> finalMethods(Class<?> type) {
		return AnnotatedMethods.all(type)
			.filter((method) -> (method.getModifiers()
					& (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC)) == Modifier.FINAL)
			.filter((method) -> method.getDeclaringClass() == type
					|| !method.getDeclaringClass().getName().matches("(java|org\\.springframework)\\..*"))
			.filter((method) -> !Coverage.isLifecycleCallback(method) && !PlacementCheck.isInjectionPoint(method));
	}

}
