package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.guard.CallerKind;
import io.leaderelection.guard.key.CallKey;
import org.jspecify.annotations.Nullable;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/**
 * Finds what is wrong with a guarded method's key before any call is made.
 */
final class KeyCheck {

	private KeyCheck() {
	}

	static @Nullable Obstacle obstacle(Method method, Class<?> type) {
		CallKey key;
		try {
			key = CallKey.declaredBy(method, type);
		}
		catch (ExpressionException | IllegalArgumentException | IllegalStateException ex) {
			return new Obstacle("its key cannot be parsed: " + ex.getMessage(),
					"Write a SpEL expression such as \"#tenant\".");
		}
		if (key == null) {
			return null;
		}
		if (!AnnotatedElementUtils.findMergedRepeatableAnnotations(method, LeaderScheduled.class).isEmpty()) {
			return new Obstacle("@LeaderScheduled calls it on the leader, which may not own the key's shard",
					"Remove the key, so that the leader runs it, or use a KeyedJob, which runs on each key's owner.");
		}
		SpelExpression expression = key.expression();
		if (expression == null) {
			return (key.fixed().isBlank() || key.fixed().strip().startsWith("#") || key.fixed().contains("${"))
					? new Obstacle("its fixed key \"" + key.fixed() + "\" would be taken as it is written",
							"Write the key itself, or an expression as in @LeaderOnly(key = \"#tenant\").")
					: null;
		}
		if (!key.fixed().isEmpty()) {
			return new Obstacle("it has both a fixed key and a key expression", "Set either value or key.");
		}
		if (method.getReturnType() == void.class && CallerKind.of(method, type) != CallerKind.OTHERS
				&& (AnnotatedElementUtils.hasAnnotation(method, Async.class)
						|| AnnotatedElementUtils.hasAnnotation(type, Async.class))) {
			return new Obstacle("with @Async, the request is answered before its key is known",
					"Return a CompletableFuture, or remove @Async.");
		}
		return unknownName(key, expression);
	}

	// SpEL takes an unknown variable for null, which a concatenation would hide.
	private static @Nullable Obstacle unknownName(CallKey key, SpelExpression expression) {
		String subject = "its key \"" + expression.getExpressionString() + "\" ";
		SpelNode tree = expression.getAST();
		SpelNode first = (tree instanceof CompoundExpression) ? tree.getChild(0) : tree;
		if (first instanceof PropertyOrFieldReference property
				&& !ClassUtils.hasMethod(CallKey.Root.class, property.getName())) {
			return new Obstacle(subject + "has no " + property.getName() + " to read",
					"Put # before a parameter's name. Write a fixed key as @LeaderOnly(\"billing\").");
		}
		return nodes(tree).filter(VariableReference.class::isInstance)
			.map(SpelNode::toStringAST)
			.filter((variable) -> !key.hasVariable(variable.substring(1)))
			.findFirst()
			.map((variable) -> new Obstacle(subject + "names " + variable + ", which is no parameter of the method",
					"Use a parameter's name, and compile with -parameters, or use its position, as in #p0."))
			.orElse(null);
	}

	private static Stream<SpelNode> nodes(SpelNode node) {
		return Stream.concat(Stream.of(node),
				IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).flatMap(KeyCheck::nodes));
	}

}
