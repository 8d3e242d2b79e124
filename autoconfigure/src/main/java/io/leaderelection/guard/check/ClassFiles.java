package io.leaderelection.guard.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * The code of one bean's class, of its supertypes and of the classes inside those. A
 * class without a file, as in a native image, has no methods here.
 */
final class ClassFiles {

	private final Class<?> bean;

	/** In the order in which the JVM looks for a method. */
	private final List<String> hierarchy = new ArrayList<>();

	private final Map<String, Map<String, Code>> read = new HashMap<>();

	ClassFiles(Class<?> bean) {
		this.bean = bean;
		for (Class<?> type = bean; type != null && type != Object.class; type = type.getSuperclass()) {
			this.hierarchy.add(Type.getInternalName(type));
		}
		Deque<Class<?>> contracts = new ArrayDeque<>(ClassUtils.getAllInterfacesForClassAsSet(bean));
		while (!contracts.isEmpty()) {
			Class<?> contract = contracts.remove();
			this.hierarchy.add(Type.getInternalName(contract));
			contracts.addAll(List.of(contract.getInterfaces()));
		}
	}

	static String signature(Method method) {
		return method.getName() + Type.getMethodDescriptor(method);
	}

	boolean isBean(String type) {
		return this.hierarchy.contains(type);
	}

	boolean isNested(String type) {
		return !isBean(type) && this.hierarchy.stream().anyMatch((outer) -> type.startsWith(outer + "$"));
	}

	/** With the overridden ones. */
	Stream<Code> methodsOfBean() {
		return this.hierarchy.stream().flatMap((type) -> methodsOf(type).values().stream());
	}

	/**
	 * The code that a call runs, if it is the bean's or nested in that.
	 * @param virtual whether an override takes its place
	 */
	@Nullable Code resolve(String owner, String signature, boolean virtual) {
		if (!isBean(owner)) {
			return isNested(owner) ? methodsOf(owner).get(signature) : null;
		}
		Code own = methodsOf(owner).get(signature);
		if (own != null && (!virtual || own.is(Opcodes.ACC_PRIVATE))) {
			return own;
		}
		return this.hierarchy.stream()
			.skip(virtual ? 0 : this.hierarchy.indexOf(owner))
			.map((type) -> methodsOf(type).get(signature))
			.filter(Objects::nonNull)
			.findFirst()
			.orElse(null);
	}

	Map<String, Code> methodsOf(String type) {
		return this.read.computeIfAbsent(type, this::read);
	}

	private Map<String, Code> read(String type) {
		Map<String, Code> methods = new LinkedHashMap<>();
		try (InputStream file = this.bean.getResourceAsStream("/" + type + ".class")) {
			if (file != null) {
				ClassReader reader = new ClassReader(file);
				reader.accept(new ClassVisitor(SpringAsmInfo.ASM_VERSION) {

					@Override
					public @Nullable MethodVisitor visitMethod(int access, String name, String descriptor,
							@Nullable String generics, String @Nullable [] exceptions) {
						if ((access & Opcodes.ACC_ABSTRACT) == 0) {
							methods.put(name + descriptor, new Code(reader, type, name, descriptor, access));
						}
						return null;
					}

				}, ClassReader.SKIP_CODE);
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		return methods;
	}

	record Code(ClassReader file, String owner, String name, String descriptor, int access) {

		String signature() {
			return this.name + this.descriptor;
		}

		/** Whether it has any of the modifiers. */
		boolean is(int modifiers) {
			return (this.access & modifiers) != 0;
		}

		void accept(MethodVisitor visitor) {
			String wanted = signature();
			this.file.accept(new ClassVisitor(SpringAsmInfo.ASM_VERSION) {

				@Override
				public @Nullable MethodVisitor visitMethod(int access, String name, String descriptor,
						@Nullable String generics, String @Nullable [] exceptions) {
					return wanted.equals(name + descriptor) ? visitor : null;
				}

			}, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
		}

	}

}
