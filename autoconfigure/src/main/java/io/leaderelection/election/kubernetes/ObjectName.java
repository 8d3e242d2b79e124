package io.leaderelection.election.kubernetes;

import io.leaderelection.election.kubernetes.http.ApiClient;

/**
 * The namespace and name of a Kubernetes object.
 */
public record ObjectName(String namespace, String name) {

	public String leasePath() {
		return leases() + "/" + ApiClient.encode(this.name);
	}

	public String leaseSelection() {
		return leases() + byName();
	}

	public String podPath() {
		return core("pods/") + ApiClient.encode(this.name);
	}

	public String podSelection() {
		return core("pods") + byName();
	}

	/** The path of a collection of the core API group in the same namespace. */
	public String core(String resource) {
		return "api/v1/namespaces/" + ApiClient.encode(this.namespace) + "/" + resource;
	}

	public String leases() {
		return "apis/coordination.k8s.io/v1/namespaces/" + ApiClient.encode(this.namespace) + "/leases";
	}

	// This selector lets a list or a watch pass a Role that is scoped by resourceNames.
	private String byName() {
		return "?fieldSelector=" + ApiClient.encode("metadata.name=" + this.name);
	}

	@Override
	public String toString() {
		return this.namespace + "/" + this.name;
	}

}
