package io.leaderelection.consumers.adapter;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

import org.springframework.util.ReflectionUtils;

/**
 * Reads what a framework lets us set, or is given, but has no public getter for.
 */
final class Fields {

	private Fields() {
	}

	/** The value of a field that must exist. */
	@SuppressWarnings("unchecked")
	static <T> Optional<T> read(Object target, Class<?> declaring, String name) {
		return (Optional<T>) value(field(declaring, name), target);
	}

	static void clear(Object target, Class<?> declaring, String name) {
		Field field = field(declaring, name);
		ReflectionUtils.makeAccessible(field);
		ReflectionUtils.setField(field, target, null);
	}

	private static Field field(Class<?> declaring, String name) {
		Field field = ReflectionUtils.findField(declaring, name);
		if (field == null) {
			throw new IllegalStateException("This version of " + declaring.getName()
					+ " cannot run as a leader task, because it has no field " + name);
		}
		return field;
	}

	/** The different objects of this type that the target's fields hold. */
	static <T> List<T> ofType(Object target, Class<T> type) {
		return matching(target, (field) -> type.isAssignableFrom(field.getType())).stream().map(type::cast).toList();
	}

	static List<Object> named(Object target, Pattern names) {
		return matching(target, (field) -> names.matcher(field.getName()).matches());
	}

	private static List<Object> matching(Object target, ReflectionUtils.FieldFilter filter) {
		List<Object> found = new ArrayList<>();
		ReflectionUtils.doWithFields(target.getClass(), (field) -> value(field, target).ifPresent(found::add),
				filter.and((field) -> !Modifier.isStatic(field.getModifiers())));
		return found.stream().distinct().toList();
	}

	private static Optional<?> value(Field field, Object target) {
		ReflectionUtils.makeAccessible(field);
		return Optional.ofNullable(ReflectionUtils.getField(field, target));
	}

}
