package io.leaderelection;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Skips calls of a bean's method on followers. On a class, it covers every method that is
 * neither private nor static, apart from {@code Object}'s methods, lifecycle callbacks,
 * exception handlers, and the package-private methods of a base class in another package.
 * <p>
 * A skipped call returns {@code null}, an empty {@code Optional}, a future completed with
 * {@code null} or an empty publisher. A reactive method is checked at each subscription.
 * A call that no other replica makes throws {@link NotLeaderException} instead: one
 * inside a request, a delivered message or other leader work, unless it is a
 * {@link #broadcast}. So does a Kotlin function whose result cannot be null, and a repeat
 * by retry advice. Publishing an event throws at once if its listener would be refused
 * after the commit.
 * <p>
 * With {@code leader-election.forwarding.enabled}, a controller's request is passed to
 * the replica that may serve it.
 * <p>
 * A running call is leader work: a handover waits for it, and a loss interrupts it. It
 * runs until the future or the publisher that it returns has ended, or until a suspending
 * function's coroutine has completed. The caller gets a copy of a future. A loss cancels
 * that copy, and fails a subscription. A handover ends a stream or a long poll that
 * answers a {@code GET}. Give work for other threads to {@link Term#executor}.
 * <p>
 * The check is made by a proxy. If the method could be called past that proxy, startup
 * stops and names the remedy. That is so for:
 * <ul>
 * <li>a final, private or static method, a final class, and a package-private method that
 * is inherited from another package or class loader;
 * <li>a primitive result, except on a request handler, and a suspending function that
 * returns a {@code Flow}, a publisher or a future;
 * <li>a lifecycle callback, an {@code @Autowired} or {@code @Bean} method, and an aspect,
 * advisor or interceptor;
 * <li>a bean that a {@code BeanPostProcessor} needs, the product of a {@code FactoryBean}
 * in a dependency cycle, and an object that is registered while beans are being made;
 * <li>a call by the bean itself, from code that is not leader work;
 * <li>a listener of a broker, a lazy result such as a {@code Stream}, and a bean with a
 * final method that uses its fields;
 * <li>a bean in a parent or child context that has no election.
 * </ul>
 * <p>
 * Other ways around the proxy are not detected: a {@code this} that the bean hands out,
 * an object that is made with {@code new} or registered after startup, and a mock from
 * {@code @MockitoBean}. A lazy, scoped or prototype bean is checked at startup by its
 * declared type, and fully when it is made. A context without the starter is checked only
 * once its relative starts or hears of it.
 * <p>
 * Code on Reactor's schedulers is waited for even after its subscriber has cancelled. A
 * {@code Schedulers.onScheduleHook} that was set before the bean was made hides those
 * tasks that Reactor schedules from other threads than its own.
 * <p>
 * With a key, all of this goes by the owner of the key's {@linkplain Shards shard} and
 * not by the leader. A method's annotation replaces its class's.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ ElementType.METHOD, ElementType.TYPE })
public @interface LeaderOnly {

	/**
	 * A fixed key, taken as it is written. It needs {@code leader-election.shards}.
	 */
	String value() default "";

	/**
	 * A SpEL expression for each call's key, such as {@code #tenant} or
	 * {@code #order.tenant}, in place of {@link #value}. The key is the result's
	 * {@code toString()}, which must be the same on every replica. A call whose key is
	 * {@code null}, a set, a map or an object without a {@code toString()} throws
	 * {@link IllegalArgumentException}, and does not run.
	 */
	String key() default "";

	/**
	 * Says that every replica gets this call, as from a topic to which each subscribes. A
	 * follower then skips it, even inside a message or a request. A request handler
	 * itself is always refused.
	 */
	boolean broadcast() default false;

}
