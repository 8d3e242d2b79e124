package io.leaderelection.guard.key;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ObjectUtils;

/**
 * Turns an expression's result into a key. If two replicas got different texts for one
 * thing, each could own the shard that it took for that thing's.
 */
final class KeyText {

	/** {@code Object.toString()} of a field or an element, up to its delimiter. */
	private static final Pattern NESTED_IDENTITY = Pattern
		.compile("(\\.[A-Z][\\w$/]*+;?|\\[[BCDFIJSZ])@\\p{XDigit}{5,8}+(?![-.]*+\\w)");

	private KeyText() {
	}

	static String of(@Nullable Object result) {
		Object value = ObjectUtils.unwrapOptional(result);
		if (value instanceof Set || value instanceof Map) {
			throw new IllegalArgumentException("a set or a map may be in another order on another replica");
		}
		return ofPart(value);
	}

	/** Any string passes, whatever it looks like: it is the application's data. */
	static String ofPart(@Nullable Object value) {
		String text = (value != null) ? value.toString() : null;
		if (value == null || text == null) {
			throw new IllegalArgumentException("it is null");
		}
		if (!(value instanceof CharSequence) && text.indexOf('@') >= 0
				&& (text.startsWith(value.getClass().getName() + "@") || NESTED_IDENTITY.matcher(text).find())) {
			throw new IllegalArgumentException("the text of this " + value.getClass().getTypeName()
					+ " comes from Object.toString(), which differs between replicas. Use an ID, as in #tenant.id");
		}
		return text;
	}

}
