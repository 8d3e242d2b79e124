package io.leaderelection.guard.origin;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;

/**
 * Finds a loop in a class's methods. One over a collection does not count, since it ends.
 */
final class Loops extends MethodVisitor {

	/** The places that have been passed, but for those where an iterator is asked. */
	private final Set<Label> heads = new HashSet<>();

	private @Nullable Label latest;

	private boolean found;

	private Loops() {
		super(SpringAsmInfo.ASM_VERSION);
	}

	static boolean areIn(Class<?> type, Predicate<String> methods) {
		Loops loops = new Loops();
		try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
			if (file != null) {
				new ClassReader(file).accept(new ClassVisitor(SpringAsmInfo.ASM_VERSION) {

					@Override
					public @Nullable MethodVisitor visitMethod(int access, String name, String descriptor,
							@Nullable String generics, String @Nullable [] exceptions) {
						return methods.test(name) ? loops : null;
					}

				}, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		return loops.found;
	}

	@Override
	public void visitLabel(Label label) {
		this.heads.add(label);
		this.latest = label;
	}

	@Override
	public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
		if (owner.equals("java/util/Iterator") && name.equals("hasNext")) {
			this.heads.remove(this.latest);
		}
		this.latest = null;
	}

	@Override
	public void visitJumpInsn(int opcode, Label target) {
		this.found |= this.heads.contains(target);
	}

}
