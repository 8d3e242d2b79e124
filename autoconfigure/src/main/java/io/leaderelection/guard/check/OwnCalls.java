package io.leaderelection.guard.check;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

import io.leaderelection.guard.check.ClassFiles.Code;

import org.springframework.asm.Opcodes;

/**
 * Finds what a method reaches on its own object, and so behind any proxy: directly, or
 * through other methods, lambdas, method references and inner classes.
 */
final class OwnCalls {

	private final ClassFiles files;

	/** The fields that hold the bean, such as an inner class's outer instance. */
	private final Set<String> fields = new HashSet<>();

	OwnCalls(ClassFiles files) {
		this.files = files;
	}

	/** What a method of the bean does by itself. */
	ThisFlow flowOf(Code method) {
		return flowOf(new Step(method, slots(true)));
	}

	/**
	 * The bean's methods that are reached, the nearest first.
	 * @param follow says whether to look into a method
	 */
	Set<Code> reachedFrom(Code start, Predicate<Code> follow) {
		Set<Code> reached = new LinkedHashSet<>();
		Deque<Step> waiting = new ArrayDeque<>(List.of(new Step(start, slots(true))));
		Set<Step> seen = new HashSet<>(waiting);
		Consumer<Step> visit = (step) -> {
			if (follow.test(step.code()) && seen.add(step)) {
				waiting.add(step);
			}
		};
		while (!waiting.isEmpty()) {
			for (ThisFlow.Call call : flowOf(waiting.remove()).calls()) {
				Code target = this.files.resolve(call.owner(), call.signature(), call.virtual());
				if (target == null) {
					continue;
				}
				if (this.files.isNested(target.owner())) {
					visit.accept(new Step(target, call.arguments()));
					if (target.name().equals("<init>")) {
						// Whoever gets the object may call any of its methods.
						this.files.methodsOf(target.owner())
							.values()
							.stream()
							.filter((method) -> !method.is(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC))
							.forEach((method) -> visit.accept(new Step(method, slots(false))));
					}
				}
				else if (target.is(Opcodes.ACC_STATIC) ? !call.arguments().isEmpty() : call.arguments().get(0)) {
					reached.add(target);
					visit.accept(new Step(target, call.arguments()));
				}
			}
		}
		return reached;
	}

	private ThisFlow flowOf(Step step) {
		ThisFlow flow = new ThisFlow(step.arguments(), this.fields);
		step.code().accept(flow);
		return flow;
	}

	private static BitSet slots(boolean onBean) {
		BitSet slots = new BitSet();
		slots.set(0, onBean);
		return slots;
	}

	private record Step(Code code, BitSet arguments) {
	}

}
