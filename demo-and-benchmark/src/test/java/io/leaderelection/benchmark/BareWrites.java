package io.leaderelection.benchmark;

import java.util.regex.Pattern;
import java.util.stream.IntStream;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.leaderelection.harness.Arena;

/**
 * The floor of a handover: two Lease updates in a row, from a warm client on an open
 * connection.
 */
final class BareWrites {

	private static final Pattern VERSION = Pattern.compile("\"resourceVersion\":\"(\\d+)\"");

	private final Arena arena = new Arena();

	private String version = "1";

	private int writes;

	BareWrites() {
		IntStream.range(0, 500).forEach((warmUp) -> write());
	}

	double millisForTwo() {
		long start = System.nanoTime();
		write();
		write();
		return (System.nanoTime() - start) / 1e6;
	}

	private void write() {
		HttpClient http = this.arena.admin.getHttpClient();
		String body = "{\"apiVersion\":\"coordination.k8s.io/v1\",\"kind\":\"Lease\",\"metadata\":{\"name\":\"bare\",\"resourceVersion\":\""
				+ this.version + "\"},\"spec\":{\"holderIdentity\":\"" + ++this.writes + "\"}}";
		String url = this.arena.admin.getMasterUrl() + "apis/coordination.k8s.io/v1/namespaces/" + this.arena.namespace
				+ "/leases/bare";
		String reply = http
			.sendAsync(http.newHttpRequestBuilder().uri(url).put("application/json", body).build(), String.class)
			.join()
			.body();
		this.version = VERSION.matcher(reply).results().findFirst().orElseThrow().group(1);
	}

}
