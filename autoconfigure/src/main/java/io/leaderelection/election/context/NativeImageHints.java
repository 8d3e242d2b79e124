package io.leaderelection.election.context;

import java.util.List;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.kubernetes.http.LentConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/**
 * What the starter reaches by reflection, including fabric8's kubeconfig model.
 */
public class NativeImageHints implements RuntimeHintsRegistrar {

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		hints.reflection().registerTypeIfPresent(classLoader, ElectionPlan.SPRING_CLOUD_ELECTOR);
		hints.reflection()
			.registerType(java.net.http.HttpClient.class,
					(type) -> type.withMethod("shutdownNow", List.of(), ExecutableMode.INVOKE));
		LentConfig.TYPES.forEach((type) -> hints.reflection()
			.registerTypeIfPresent(classLoader, type, MemberCategory.INVOKE_PUBLIC_METHODS));
		new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(),
				io.fabric8.kubernetes.api.model.Config.class);
	}

}
