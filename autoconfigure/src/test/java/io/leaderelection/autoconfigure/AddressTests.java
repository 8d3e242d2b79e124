package io.leaderelection.autoconfigure;

import java.net.URI;
import java.util.Optional;

import io.leaderelection.Leadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class AddressTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			POD_IP=10.0.0.7;local.server.port=8080 | http://10.0.0.7:8080
			POD_IP=fd00::7;local.server.port=8080;server.address=:: | http://[fd00::7]:8080
			POD_IP=10.0.0.7;local.server.port=8443;server.ssl.keyStore=a.p12 | https://10.0.0.7:8443
			POD_IP=10.0.0.7;local.server.port=80;server.ssl.bundle=a;server.ssl.enabled=false | http://10.0.0.7:80
			server.address=::1;local.server.port=80 | http://[::1]:80
			leader-election.address= grpc://orders-0.orders:9090/a | grpc://orders-0.orders:9090/a
			POD_IP=10.0.0.7 |
			""")
	void everyReplicaLearnsTheLeadersAddress(String settings, String address) {
		Optional<URI> expected = Optional.ofNullable(address).map(URI::create);
		Contexts.on(this.server).withPropertyValues(settings.split(";")).run((first) -> {
			assertThat(Contexts.leader(first).leaderAddress()).isEqualTo(expected);
			Contexts.on(this.server).run((second) -> {
				Leadership follower = second.getBean(Leadership.class);
				Contexts.await().until(() -> follower.currentLeader().isPresent());
				assertThat(follower.leaderAddress()).isEqualTo(expected);
				first.close();
				assertThat(Contexts.leader(second).leaderAddress()).isEmpty();
			});
		});
	}

	@Test
	void byDefaultItIsThatOfTheRunningServer() {
		try (WebApplication app = new WebApplication(this.server)) {
			assertThat(Contexts.leader(app.context).leaderAddress()).contains(
					URI.create("http://127.0.0.1:" + app.context.getEnvironment().getProperty("local.server.port")));
		}
	}

}
