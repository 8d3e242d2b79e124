package io.leaderelection.interop;

import java.util.List;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;

/**
 * Switches Spring Cloud Kubernetes' own electors off, so that one election runs, not two.
 */
public final class ConfigMapElectorFilter implements AutoConfigurationImportFilter {

	private static final List<String> PACKAGES = List.of("org.springframework.cloud.kubernetes.fabric8.leader.",
			"org.springframework.cloud.kubernetes.client.leader.");

	@Override
	public boolean[] match(@Nullable String[] classNames, AutoConfigurationMetadata metadata) {
		boolean[] kept = new boolean[classNames.length];
		for (int i = 0; i < kept.length; i++) {
			String name = classNames[i];
			kept[i] = name == null || PACKAGES.stream().noneMatch(name::startsWith);
		}
		return kept;
	}

}
