package io.leaderelection.autoconfigure;

import java.nio.file.Files;
import java.nio.file.Path;

import io.leaderelection.election.config.LeaderElectionFailureAnalyzer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;

class ConnectionSettingsTests {

	@TempDir
	private Path directory;

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"',
			textBlock = """
					https.proxy=http://me:hunter2 x@127.0.0.1:1 | is 'http://***@127.0.0.1:1' | NO_PROXY
					https.proxy=http://me:hunter2#/@127.0.0.1:1 | The proxy from HTTPS_PROXY | percent-encoded
					https.proxy=ftp://127.0.0.1:1 | a scheme out of [http] | NO_PROXY
					https.proxy=socks5://me:hunter2@127.0.0.1:1 | socks5://***@127.0.0.1:1 | NO_PROXY
					kubernetes.master=https://127.0.0.1:port | The API server's address | KUBERNETES_MASTER
					kubernetes.certs.ca.file=DIR/missing | missing [NoSuchFileException] | PEM
					kubernetes.certs.ca.file=DIR/text | The API server's CA certificate | PEM
					kubernetes.certs.client.file=DIR/text kubernetes.certs.client.key.file=DIR/text | The client certificate | PEM
					kubernetes.tls.versions=TLSv9 | TLS_9 | kubernetes.* system properties
					kubernetes.connection.timeout=5s | "5s" | kubernetes.* system properties
					kubeconfig=DIR/text | line 2 | /text
					""")
	void settingsThatCannotWorkStopStartupAndShowNoCredential(String settings, String problem, String remedy)
			throws Exception {
		Files.writeString(this.directory.resolve("text"), "users:\n- user: {token: hunter2]\n");
		runner().withSystemProperties(settings.replace("DIR", this.directory.toString()).split(" (?=kubernetes)"))
			.run((context) -> {
				FailureAnalysis analysis = new LeaderElectionFailureAnalyzer().analyze(context.getStartupFailure());
				assertThat(analysis.getDescription()).contains(problem).doesNotContain("hunter2");
				assertThat(analysis.getAction()).contains(remedy);
			});
	}

	@Test
	void withTheElectionOffTheyAreNotRead() {
		Contexts.off()
			.withSystemProperties("https.proxy=ftp://127.0.0.1:1")
			.run((context) -> assertThat(context).hasNotFailed());
	}

	private static ApplicationContextRunner runner() {
		return Contexts.off()
			.withSystemProperties("kubernetes.master=https://127.0.0.1:1", "no.proxy=none.example")
			.withPropertyValues("leader-election.enabled=true", "spring.application.name=app",
					"leader-election.migrate-from-config-map=false");
	}

}
