package io.leaderelection.election.kubernetes.http;

import java.beans.PropertyDescriptor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.TlsVersion;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.Test;

import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

import static io.leaderelection.election.kubernetes.http.Clients.LEASES;
import static io.leaderelection.election.kubernetes.http.Clients.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Every kind of credential again, as the application's client lends it.
 */
class LentConfigTests extends CredentialTests {

	private static final Set<String> UNUSED = Set.of("apiVersion", "tlsServerName");

	@Override
	ApiClient client(Config config) {
		return new ApiClient(new Connector(lent(config)));
	}

	private static Config lent(Config config) {
		return new LentConfig(new Foreign(Config.class, config));
	}

	@Test
	void everySettingThatIsTextIsLent() {
		BeanWrapper theirs = new BeanWrapperImpl(Config.empty());
		List<String> names = Stream.of(theirs.getPropertyDescriptors())
			.filter((property) -> property.getPropertyType() == String.class)
			.map(PropertyDescriptor::getName)
			.filter((name) -> !UNUSED.contains(name))
			.toList();
		names.forEach((name) -> theirs.setPropertyValue(name, "https://" + name + "/"));
		BeanWrapper ours = new BeanWrapperImpl(lent((Config) theirs.getWrappedInstance()));
		assertThat(names).contains("masterUrl", "keyStoreFile")
			.allSatisfy((name) -> assertThat(ours.getPropertyValue(name)).isEqualTo("https://" + name + "/"));
	}

	@Test
	void soAreTheOthers() {
		Config ours = lent(Clients.to("https://127.0.0.1:1")
			.withTrustCerts(true)
			.withDisableHostnameVerification(true)
			.withTlsVersions(TlsVersion.TLS_1_2)
			.withNoProxy("near")
			.withImpersonateGroups("team")
			.withImpersonateExtras(Map.of("scope", List.of("all")))
			.withCustomHeaders(Map.of("Tenant", "acme"))
			.build());
		assertThat(ours.isTrustCerts()).isTrue();
		assertThat(ours.isDisableHostnameVerification()).isTrue();
		assertThat(ours.getTlsVersions()).containsExactly(TlsVersion.TLS_1_2);
		assertThat(ours.getNoProxy()).containsExactly("near");
		assertThat(ours.getRequestConfig().getImpersonateGroups()).containsExactly("team");
		assertThat(ours.getRequestConfig().getImpersonateExtras()).containsEntry("scope", List.of("all"));
		assertThat(ours.getCustomHeaders()).containsEntry("Tenant", "acme");
	}

	@Test
	void aTokenThatTheApplicationSetsLaterIsUsed() throws Exception {
		try (StubApiServer server = accepting("new")) {
			Config theirs = Clients.to(server.url()).withOauthToken("old").build();
			try (ApiClient api = client(theirs)) {
				theirs.setOauthToken("new");
				assertThat(api.get(LEASES, PATIENT).has("items")).isTrue();
			}
		}
	}

}
