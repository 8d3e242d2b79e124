package io.leaderelection.election.config;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;

import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;

import org.springframework.util.DigestUtils;
import org.springframework.util.StringUtils;

/**
 * Checks and derives the names that Kubernetes restricts.
 */
public final class KubernetesNames {

	private static final String DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";

	private static final String SUBDOMAIN = DNS_LABEL + "(\\." + DNS_LABEL + ")*";

	private static final int MAX_SUBDOMAIN = 253;

	private static final int MAX_LABEL = 63;

	private KubernetesNames() {
	}

	static String objectName(String property, String name) {
		if (!isSubdomain(name)) {
			throw new InvalidElectionPropertyException(property, name, "which is not a valid Kubernetes name",
					"Use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end, such as '"
							+ derive(name) + "'.");
		}
		return name;
	}

	static String namespace(String name) {
		if (name.length() > MAX_LABEL || !name.matches(DNS_LABEL)) {
			throw new InvalidElectionPropertyException("namespace", name, "which is not a valid namespace",
					"Use at most 63 lower-case letters, digits and '-', with a letter or digit at each end.");
		}
		return name;
	}

	static String labelKey(String key) {
		if (!isLabelKey(key)) {
			throw new InvalidElectionPropertyException("pod.label", key, "which is not a valid label key",
					"Give the key alone, such as 'example.com/leader'. Its value is always 'true'.");
		}
		return key;
	}

	static Map.Entry<String, String> candidateLabel(String label, @Nullable String leaderKey) {
		String[] parts = label.split("\\s*==?\\s*", -1);
		if (parts.length != 2 || !isLabelKey(parts[0]) || !isLabelWord(parts[1])) {
			throw new InvalidElectionPropertyException("pod.candidate-label", label, "which is not one valid label",
					"Give a key and its value, such as 'role=active'.");
		}
		if (parts[0].equals(leaderKey)) {
			throw new InvalidElectionPropertyException("pod.candidate-label", label,
					"but pod.label sets that key on the leader alone, so no replica would ever stand",
					"Use another key, as in 'role=active'.");
		}
		return Map.entry(parts[0], parts[1]);
	}

	private static boolean isLabelKey(String key) {
		int slash = key.indexOf('/');
		return (slash < 0 || isSubdomain(key.substring(0, slash))) && isLabelWord(key.substring(slash + 1));
	}

	private static boolean isLabelWord(String word) {
		return word.length() <= MAX_LABEL && word.matches("\\p{Alnum}([-_.\\p{Alnum}]*\\p{Alnum})?");
	}

	static String identity(String name) {
		if (name.length() > MAX_SUBDOMAIN || !LogText.of(name).equals(name)) {
			throw new InvalidElectionPropertyException("identity", name, "which is too long or has control characters",
					"Use one line of at most 253 characters.");
		}
		return name;
	}

	/**
	 * The Lease name for an application name. Replicas of different releases must agree
	 * on it, so it can never change.
	 */
	public static String derive(String applicationName) {
		String lower = applicationName.toLowerCase(Locale.ROOT);
		if (isSubdomain(lower)) {
			return lower;
		}
		String words = StringUtils
			.trimTrailingCharacter(StringUtils.trimLeadingCharacter(lower.replaceAll("[^a-z0-9]+", "-"), '-'), '-');
		if (isSubdomain(words) && lower.matches("\\p{ASCII}*")) {
			return words;
		}
		// Dropping letters could give two applications one Lease.
		String hash = DigestUtils.md5DigestAsHex(applicationName.getBytes(StandardCharsets.UTF_8)).substring(0, 10);
		return (words.isEmpty() ? "app" : words.substring(0, Math.min(words.length(), 200))) + "-" + hash;
	}

	private static boolean isSubdomain(String name) {
		return name.length() <= MAX_SUBDOMAIN && name.matches(SUBDOMAIN);
	}

}
