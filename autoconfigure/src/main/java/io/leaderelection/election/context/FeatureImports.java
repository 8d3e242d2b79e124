package io.leaderelection.election.context;

import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Imports the features' configurations. They are listed under {@code META-INF/spring}, in
 * a file that is named after the importing class.
 */
public final class FeatureImports implements ImportSelector {

	private final ClassLoader classLoader;

	public FeatureImports(ClassLoader classLoader) {
		this.classLoader = classLoader;
	}

	@Override
	public String[] selectImports(AnnotationMetadata importer) {
		return ImportCandidates
			.load(ClassUtils.resolveClassName(importer.getClassName(), this.classLoader), this.classLoader)
			.getCandidates()
			.toArray(String[]::new);
	}

}
