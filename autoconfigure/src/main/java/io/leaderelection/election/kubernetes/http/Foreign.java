package io.leaderelection.election.kubernetes.http;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * An object of the application's fabric8, which shares no class with our relocated copy.
 *
 * @param type the public type through which it is called
 */
record Foreign(Class<?> type, Object object) {

	boolean has(String method) {
		return Stream.of(this.type.getMethods()).anyMatch((each) -> each.getName().equals(method));
	}

	/** For a result whose class both copies share, such as a string. */
	<T> @Nullable T value(String getter, Class<T> result) {
		return result.cast(invoke(method(getter)));
	}

	@Nullable String text(String getter) {
		return value(getter, String.class);
	}

	/** For a result of one of fabric8's own types. */
	@Nullable Foreign part(String getter) {
		Method method = method(getter);
		Object part = invoke(method);
		return (part != null) ? new Foreign(method.getReturnType(), part) : null;
	}

	Foreign requiredPart(String getter) {
		return Objects.requireNonNull(part(getter), () -> this.type.getSimpleName() + "." + getter + "() gave null");
	}

	void set(String setter, @Nullable String text) {
		invoke(method(setter, String.class), text);
	}

	private Method method(String name, Class<?>... parameters) {
		try {
			return this.type.getMethod(name, parameters);
		}
		catch (NoSuchMethodException ex) {
			throw new UnusableConnectionException(
					"The application's version of fabric8 has no " + this.type.getSimpleName() + "." + name + ".",
					"Use a version from 6.13 to 8.0.");
		}
	}

	private @Nullable Object invoke(Method method, @Nullable Object... arguments) {
		try {
			return method.invoke(this.object, arguments);
		}
		catch (InvocationTargetException ex) {
			throw (ex.getCause() instanceof RuntimeException cause) ? cause : new IllegalStateException(ex.getCause());
		}
		catch (IllegalAccessException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/** Not the object's own, which would show its credentials. */
	@Override
	public String toString() {
		return this.type.getName();
	}

}
