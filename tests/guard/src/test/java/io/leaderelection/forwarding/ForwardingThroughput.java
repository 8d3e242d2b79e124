package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.boot.WebApplicationType;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Measures a follower, and nginx in its place, against the owner alone.
 * {@code ./benchmark} runs it by name. It needs {@code wrk} and {@code nginx}, and writes
 * a line for each round to {@code target}: the requests a second directly, forwarded and
 * through nginx.
 */
class ForwardingThroughput {

	private static final int WARMING_SECONDS = Integer.getInteger("warming.seconds", 60);

	private static final int ROUNDS = Integer.getInteger("rounds", 5);

	@TempDir
	private Path folder;

	@ParameterizedTest
	@EnumSource(names = { "SERVLET", "REACTIVE" })
	void measure(WebApplicationType type) throws Exception {
		Files.writeString(this.folder.resolve("post.lua"), "wrk.method = 'POST'");
		try (LoadedReplica owner = LoadedReplica.start(type, null);
				LoadedReplica front = LoadedReplica.start(type, owner)) {
			int port = freePort();
			Process nginx = startNginx(port, owner.address());
			try {
				// The owner compiles for both kinds of request, or it would start again
				// later.
				rate(owner.address(), 3);
				rate(front.address(), WARMING_SECONDS);
				rate(owner.address(), 3);
				List<String> rounds = new ArrayList<>();
				for (int round = 0; round < ROUNDS; round++) {
					double forwarded = rate(front.address(), 2);
					double direct = rate(owner.address(), 2);
					rounds.add(direct + " " + forwarded + " " + rate(URI.create("http://127.0.0.1:" + port), 2));
				}
				Files.write(Path.of("target", "throughput-" + type + ".txt"), rounds);
			}
			finally {
				nginx.destroy();
			}
		}
	}

	private static int freePort() throws IOException {
		try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
			return socket.getLocalPort();
		}
	}

	private Process startNginx(int port, URI owner) throws IOException {
		Path settings = Files.writeString(this.folder.resolve("nginx.conf"), """
				daemon off; master_process off; pid nginx.pid; events {}
				http {
					access_log off; client_body_temp_path body; proxy_temp_path proxy;
					fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
					upstream owner { server %s; keepalive 64; }
					server {
						listen 127.0.0.1:%d;
						location / { proxy_pass http://owner; proxy_http_version 1.1; proxy_set_header Connection ""; }
					}
				}
				""".formatted(owner.getAuthority(), port));
		return new ProcessBuilder("nginx", "-p", this.folder.toString(), "-e", "error.log", "-c", settings.toString())
			.start();
	}

	private double rate(URI server, int seconds) throws IOException {
		Process wrk = new ProcessBuilder("wrk", "-t1", "-c64", "-d" + seconds, "-s",
				this.folder.resolve("post.lua").toString(), server + "/orders/t")
			.redirectErrorStream(true)
			.start();
		String report = new String(wrk.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(report).doesNotContain("Non-2xx");
		return Double.parseDouble(report.split("Requests/sec:\\s+")[1].split("\\s")[0]);
	}

}
