package io.leaderelection.jobs;

import java.lang.reflect.Method;
import java.util.List;

import io.leaderelection.election.scan.AnnotatedMethods;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.ExecutableMode;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;

/**
 * Lets a native image call the scheduled methods.
 */
final class ScheduledMethodHints implements BeanRegistrationAotProcessor {

	@Override
	public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
		List<Method> methods = new AnnotatedMethods(ScheduledBeans::isScheduled).of(bean.getBeanClass());
		return methods.isEmpty() ? null : (generation, code) -> methods.forEach(
				(method) -> generation.getRuntimeHints().reflection().registerMethod(method, ExecutableMode.INVOKE));
	}

}
