package io.leaderelection.guard.key;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

import io.leaderelection.LeaderOnly;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;
import org.springframework.util.ClassUtils;

/**
 * Says whose shard a call belongs to: a fixed text, or SpEL with the variables and the
 * root object that {@code @Cacheable} has.
 */
public final class CallKey {

	private final String fixed;

	private final @Nullable SpelExpression expression;

	private final Method method;

	private final Class<?> type;

	private final Map<String, Integer> parameters = new HashMap<>();

	private CallKey(MergedAnnotation<LeaderOnly> annotation, Method method, Class<?> type) {
		String spel = annotation.getString("key");
		this.fixed = annotation.getString("value");
		this.expression = spel.isEmpty() ? null : new SpelExpressionParser().parseRaw(spel);
		this.method = method;
		this.type = type;
		// An override may rename the parameters, and a generated one has no names.
		if (annotation.getSource() instanceof Method declaration) {
			addNames(declaration);
		}
		addNames(method);
		addNames(ClassUtils.getInterfaceMethodIfPossible(method, type));
		for (int index = 0; index < method.getParameterCount(); index++) {
			this.parameters.putIfAbsent("p" + index, index);
			this.parameters.putIfAbsent("a" + index, index);
		}
	}

	private void addNames(Method declaration) {
		var names = new DefaultParameterNameDiscoverer().getParameterNames(declaration);
		for (int index = 0; names != null && index < names.length; index++) {
			if (names[index] != null) {
				this.parameters.putIfAbsent(names[index], index);
			}
		}
	}

	/** Null for the leader's own work. */
	public static @Nullable CallKey declaredBy(Method method, Class<?> type) {
		return isDeclaredBy(method, type) ? new CallKey(annotation(method, type), method, type) : null;
	}

	public static boolean isDeclaredBy(Method method, Class<?> type) {
		MergedAnnotation<LeaderOnly> annotation = annotation(method, type);
		return annotation.isPresent() && !(annotation.getString("value") + annotation.getString("key")).isEmpty();
	}

	private static MergedAnnotation<LeaderOnly> annotation(Method method, Class<?> type) {
		MergedAnnotation<LeaderOnly> own = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
			.get(LeaderOnly.class);
		return own.isPresent() ? own
				: MergedAnnotations.from(type, SearchStrategy.TYPE_HIERARCHY).get(LeaderOnly.class);
	}

	/** The key of every call, or empty if there is an expression. */
	public String fixed() {
		return this.fixed;
	}

	public @Nullable SpelExpression expression() {
		return this.expression;
	}

	public boolean hasVariable(String name) {
		return this.parameters.containsKey(name) || name.equals("root") || name.equals("this");
	}

	/** What all calls share: the beans, and what SpEL has looked up by reflection. */
	public static StandardEvaluationContext sharedContext(BeanFactory beans) {
		// The parts of a concatenation are converted, so each is held to the same rule.
		DefaultConversionService conversions = new DefaultConversionService();
		conversions.addConverter(Object.class, String.class, KeyText::ofPart);
		StandardEvaluationContext shared = new StandardEvaluationContext();
		shared.setBeanResolver(new BeanFactoryResolver(beans));
		shared.setTypeConverter(new StandardTypeConverter(conversions));
		return shared;
	}

	/**
	 * Works the key out.
	 * @throws IllegalArgumentException if there is none that all replicas would agree on
	 */
	public String of(@Nullable Object target, @Nullable Object[] arguments, StandardEvaluationContext shared) {
		if (this.expression == null) {
			return this.fixed;
		}
		StandardEvaluationContext context = new StandardEvaluationContext(
				new Root(this.method, this.method.getName(), target, this.type, arguments));
		shared.applyDelegatesTo(context);
		this.parameters.forEach((name, index) -> context.setVariable(name, arguments[index]));
		try {
			return KeyText.of(this.expression.getValue(context));
		}
		catch (ExpressionException | IllegalArgumentException ex) {
			throw new IllegalArgumentException("%s.%s() did not run, because its key \"%s\" is unusable: %s".formatted(
					this.type.getName(), this.method.getName(), this.expression.getExpressionString(),
					NestedExceptionUtils.getMostSpecificCause(ex).getMessage()), ex);
		}
	}

	/** What {@code #root} stands for. */
	@SuppressWarnings("ArrayRecordComponent")
	public record Root(Method method, String methodName, @Nullable Object target, Class<?> targetClass,
			@Nullable Object[] args) {
	}

}
