package io.leaderelection;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Skips calls of a bean's method on followers. On a class, it covers every method that is
 * neither private nor static.
 * <p>
 * A skipped call returns {@code null}, an empty {@code Optional}, a future completed with
 * {@code null} or an empty publisher. A reactive method is checked at each subscription.
 * A request handler throws {@link NotLeaderException} instead, which is answered with
 * 503.
 * <p>
 * A running call is leader work: a handover waits for it, and a loss interrupts it. It
 * runs until the future or the publisher that it returns has ended. The caller gets a
 * copy of a future. A loss cancels that copy, and fails a subscription.
 * <p>
 * The check is made by a proxy, so a bean's calls to its own methods are not checked. If
 * Spring could call the method without that proxy, startup stops and names the remedy.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ ElementType.METHOD, ElementType.TYPE })
public @interface LeaderOnly {

}
