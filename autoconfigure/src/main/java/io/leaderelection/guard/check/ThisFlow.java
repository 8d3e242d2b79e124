package io.leaderelection.guard.check;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.leaderelection.LeaderTask;

import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Follows the bean's own reference through one method's variables and operands. That
 * tells {@code this.run()} from the same call on an injected proxy. A set bit is a slot
 * that may hold the reference.
 */
final class ThisFlow extends MethodVisitor {

	private final BitSet variables;

	private final Set<String> fields;

	private final Map<Label, Operands> branches = new HashMap<>();

	private final List<Call> calls = new ArrayList<>();

	private BitSet operands = new BitSet();

	private int height;

	private boolean fallsThrough = true;

	private boolean usesFields;

	/**
	 * Creates it.
	 * @param arguments the slots in which the method is given the reference
	 * @param fields those that are known to hold it, to which this adds
	 */
	ThisFlow(BitSet arguments, Set<String> fields) {
		super(SpringAsmInfo.ASM_VERSION);
		this.variables = (BitSet) arguments.clone();
		this.fields = fields;
	}

	List<Call> calls() {
		return this.calls;
	}

	/** Whether the method reads or writes a field of the bean. */
	boolean usesFields() {
		return this.usesFields;
	}

	@Override
	public void visitVarInsn(int opcode, int variable) {
		switch (opcode) {
			case Opcodes.ALOAD -> push(this.variables.get(variable));
			case Opcodes.ILOAD, Opcodes.FLOAD -> replace(0, 1);
			case Opcodes.LLOAD, Opcodes.DLOAD -> replace(0, 2);
			case Opcodes.LSTORE, Opcodes.DSTORE -> pop(2);
			default -> this.variables.set(variable, pop(1).get(0));
		}
	}

	@Override
	public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
		int size = Type.getType(descriptor).getSize();
		String field = owner + "." + name;
		boolean writes = opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC;
		if (writes && pop(size).get(0)) {
			this.fields.add(field);
		}
		if (opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD) {
			this.usesFields |= pop(1).get(0);
		}
		if (!writes) {
			push(this.fields.contains(field));
			replace(0, size - 1);
		}
	}

	@Override
	public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
		BitSet arguments = call(descriptor, opcode != Opcodes.INVOKESTATIC);
		this.calls.add(new Call(owner, name + descriptor,
				opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE, arguments));
	}

	// What a lambda or a method reference captures are its target's first arguments.
	@Override
	public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... constants) {
		BitSet captured = call(descriptor, false);
		if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory") && constants[1] instanceof Handle target
				&& !Type.getReturnType(descriptor).equals(Type.getType(LeaderTask.class))) {
			this.calls.add(new Call(target.getOwner(), target.getName() + target.getDesc(),
					target.getTag() == Opcodes.H_INVOKEVIRTUAL || target.getTag() == Opcodes.H_INVOKEINTERFACE,
					captured));
		}
	}

	private BitSet call(String descriptor, boolean hasReceiver) {
		int sizes = Type.getArgumentsAndReturnSizes(descriptor);
		BitSet arguments = pop((sizes >> 2) - (hasReceiver ? 0 : 1));
		replace(0, sizes & 3);
		return arguments;
	}

	@Override
	public void visitInsn(int opcode) {
		if (opcode >= Opcodes.DUP && opcode <= Opcodes.DUP2_X2) {
			BitSet copied = pop(1 + (opcode - Opcodes.DUP) / 3);
			BitSet passed = pop((opcode - Opcodes.DUP) % 3);
			push(copied, 1 + (opcode - Opcodes.DUP) / 3);
			push(passed, (opcode - Opcodes.DUP) % 3);
			push(copied, 1 + (opcode - Opcodes.DUP) / 3);
		}
		else if (opcode == Opcodes.SWAP) {
			BitSet pair = pop(2);
			push(pair.get(1));
			push(pair.get(0));
		}
		else if ((opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) || opcode == Opcodes.ATHROW) {
			this.fallsThrough = false;
		}
		else {
			// An array's element takes the place of the array, which is never the bean.
			int growth = growth(opcode);
			replace(Math.max(0, -growth), Math.max(0, growth));
		}
	}

	private static int growth(int opcode) {
		if (opcode >= Opcodes.IADD && opcode <= Opcodes.DREM) {
			return ((opcode - Opcodes.IADD) % 2 == 0) ? -1 : -2;
		}
		return switch (opcode) {
			case Opcodes.LCONST_0, Opcodes.LCONST_1, Opcodes.DCONST_0, Opcodes.DCONST_1 -> 2;
			case Opcodes.I2L, Opcodes.I2D, Opcodes.F2L, Opcodes.F2D -> 1;
			case Opcodes.NOP, Opcodes.LALOAD, Opcodes.DALOAD, Opcodes.INEG, Opcodes.LNEG, Opcodes.FNEG, Opcodes.DNEG,
					Opcodes.I2F, Opcodes.L2D, Opcodes.F2I, Opcodes.D2L, Opcodes.I2B, Opcodes.I2C, Opcodes.I2S,
					Opcodes.ARRAYLENGTH ->
				0;
			case Opcodes.POP2, Opcodes.LAND, Opcodes.LOR, Opcodes.LXOR -> -2;
			case Opcodes.IASTORE, Opcodes.FASTORE, Opcodes.AASTORE, Opcodes.BASTORE, Opcodes.CASTORE, Opcodes.SASTORE,
					Opcodes.LCMP, Opcodes.DCMPL, Opcodes.DCMPG ->
				-3;
			case Opcodes.LASTORE, Opcodes.DASTORE -> -4;
			default -> (opcode <= Opcodes.FCONST_2) ? 1 : -1;
		};
	}

	@Override
	public void visitIntInsn(int opcode, int operand) {
		replace((opcode == Opcodes.NEWARRAY) ? 1 : 0, 1);
	}

	@Override
	public void visitLdcInsn(Object value) {
		replace(0, (value instanceof Long || value instanceof Double) ? 2 : 1);
	}

	@Override
	public void visitTypeInsn(int opcode, String type) {
		if (opcode != Opcodes.CHECKCAST) {
			replace((opcode == Opcodes.NEW) ? 0 : 1, 1);
		}
	}

	@Override
	public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
		replace(dimensions, 1);
	}

	@Override
	public void visitJumpInsn(int opcode, Label target) {
		boolean compares = opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE;
		pop((opcode == Opcodes.GOTO) ? 0 : (compares ? 2 : 1));
		branchTo(target);
		this.fallsThrough = opcode != Opcodes.GOTO;
	}

	@Override
	public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
		visitLookupSwitchInsn(otherwise, new int[0], cases);
	}

	@Override
	public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
		pop(1);
		branchTo(otherwise);
		Stream.of(cases).forEach(this::branchTo);
		this.fallsThrough = false;
	}

	private void branchTo(Label target) {
		this.branches.computeIfAbsent(target, (key) -> new Operands(new BitSet(), this.height, new BitSet()))
			.add(this.operands, this.variables);
	}

	@Override
	public void visitLabel(Label label) {
		Operands branch = this.branches.get(label);
		if (!this.fallsThrough) {
			// Where no branch leads, a handler starts with its exception.
			this.operands = new BitSet();
			this.height = (branch != null) ? branch.height() : 1;
			this.fallsThrough = true;
		}
		if (branch != null) {
			this.operands.or(branch.slots());
			this.variables.or(branch.variables());
		}
	}

	private void replace(int taken, int given) {
		pop(taken);
		this.height += given;
	}

	private void push(boolean bean) {
		this.operands.set(this.height++, bean);
	}

	private void push(BitSet slots, int count) {
		for (int i = 0; i < count; i++) {
			push(slots.get(i));
		}
	}

	private BitSet pop(int count) {
		int top = this.height;
		this.height = Math.max(0, top - count);
		BitSet taken = this.operands.get(this.height, top);
		this.operands.clear(this.height, top);
		return taken;
	}

	record Call(String owner, String signature, boolean virtual, BitSet arguments) {
	}

	private record Operands(BitSet slots, int height, BitSet variables) {

		void add(BitSet moreSlots, BitSet moreVariables) {
			this.slots.or(moreSlots);
			this.variables.or(moreVariables);
		}

	}

}
