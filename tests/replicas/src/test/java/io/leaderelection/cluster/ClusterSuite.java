package io.leaderelection.cluster;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/**
 * Keeps this package's tests in one of the build's two JVMs, so that one cluster serves
 * them all.
 */
@Suite
@SelectPackages("io.leaderelection.cluster")
@IncludeClassNamePatterns(".*IT")
class ClusterSuite {

}
