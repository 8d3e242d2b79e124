package io.leaderelection.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets a {@code @SpringBootTest} autowire a {@link TestCluster}. Each test method gets a
 * new one with no replica yet, which is closed after it.
 * <p>
 * The replicas have the test's configuration, profiles and properties, dynamic ones
 * included. They share its mocks, {@code @TestBean}s, containers and connection details,
 * and make all other beans for themselves. The test's own context never leads and owns no
 * shard, whatever {@link AutoConfigureLeadership} says.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
public @interface AutoConfigureTestCluster {

}
