package io.leaderelection.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Gives a test's context a role, with the election off even inside a pod. In a slice such
 * as {@code @WebMvcTest} it also adds the {@link Leadership} and {@link TestLeadership}
 * beans, and guards {@link LeaderOnly} methods.
 * <p>
 * A test may change the role through {@link TestLeadership}. It is put back after each
 * test method.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration
public @interface AutoConfigureLeadership {

	/**
	 * Whether the replica starts as the leader. As a follower it does no leader work
	 * before {@link TestLeadership#grant()}.
	 * <p>
	 * Followers own shards too, so either way it starts with all of them.
	 * {@link TestLeadership#revoke(String)} takes one away.
	 */
	boolean leader() default true;

}
