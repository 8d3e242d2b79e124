package io.leaderelection.election.kubernetes.http;

import java.io.File;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;

/**
 * What the starter needs of a kubeconfig beyond fabric8's reading, which drops a
 * {@code proxy-url} of {@code http://} for a server on HTTPS.
 */
public final class Kubeconfig {

	private static final Pattern QUOTED = Pattern.compile("'.*'|\".*\"");

	private static final Pattern POSITION = Pattern.compile("line \\d+, column \\d+");

	private Kubeconfig() {
	}

	/** Empty without a kubeconfig, or if the application has overridden its cluster. */
	static Optional<Cluster> clusterOf(Config config) {
		// A pod has no context, and asking for the file loads the kubeconfig's parser.
		File file = (config.getCurrentContext() != null) ? config.getFile() : null;
		if (file == null || !file.isFile()) {
			return Optional.empty();
		}
		String name = config.getCurrentContext().getContext().getCluster();
		return KubeConfigUtils.parseConfig(file)
			.getClusters()
			.stream()
			.filter((entry) -> Objects.equals(entry.getName(), name))
			.map(NamedCluster::getCluster)
			.filter((cluster) -> cluster != null && isSameServer(cluster.getServer(), config.getMasterUrl())
					&& Objects.equals(cluster.getCertificateAuthorityData(), config.getCaCertData()))
			.findFirst();
	}

	/**
	 * Why settings could not be read, without the lines and values that parsers quote.
	 */
	public static String problem(RuntimeException error) {
		String cause = Answers.cause(error);
		if (error instanceof NumberFormatException) {
			return cause;
		}
		return QUOTED.matcher(cause.lines().findFirst().orElse("")).replaceAll("...")
				+ POSITION.matcher(cause).results().findFirst().map((found) -> ", " + found.group()).orElse("");
	}

	static boolean isSameServer(String one, String other) {
		return String.valueOf(one).replaceFirst("/$", "").equals(other.replaceFirst("/$", ""));
	}

}
