package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.forwarding.Owners.Owner;
import io.netty.channel.ChannelOption;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * A replica in a process of its own, with a heap of 256 MB and no security. It ends when
 * that heap is full.
 */
record LoadedReplica(Process process, URI address, String secret) implements AutoCloseable {

	private static final String READY = "Ready ";

	/** Leads unless it is given an owner. The owner of the key "dead" never answers. */
	static LoadedReplica start(WebApplicationType type, LoadedReplica owner, String... jvmOptions) throws IOException {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m",
						"-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));
		command.addAll(List.of(jvmOptions));
		command
			.addAll(List.of("-cp", System.getProperty("java.class.path"), LoadedReplica.class.getName(), type.name()));
		if (owner != null) {
			command.addAll(List.of("--owner.address=" + owner.address, "--owner.secret=" + owner.secret));
		}
		Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
		BufferedReader output = process.inputReader();
		String[] ready = output.lines()
			.peek(System.out::println)
			.filter((line) -> line.startsWith(READY))
			.findFirst()
			.orElseThrow()
			.split(" ");
		new Thread(() -> output.lines().forEach(System.out::println)).start();
		return new LoadedReplica(process, URI.create(ready[1]), ready[2]);
	}

	@Override
	public void close() {
		this.process.destroyForcibly();
	}

	public static void main(String[] arguments) throws IOException {
		ConfigurableApplicationContext context = Server
			.application(WebApplicationType.valueOf(arguments[0]), Orders.class)
			.run(arguments);
		if (arguments.length > 1) {
			context.getBean(TestLeadership.class).revoke("any");
		}
		System.out.println(READY + context.getBean(Leadership.class).leaderAddress().orElseThrow() + " "
				+ context.getBean(Owners.class).ownSecret());
		// Ends with the process that started it.
		System.in.read();
		System.exit(0);
	}

	@RestController
	@EnableAutoConfiguration(excludeName = {
			"org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration",
			"org.springframework.boot.autoconfigure.security.servlet.SecurityFilterAutoConfiguration",
			"org.springframework.boot.autoconfigure.security.reactive.ReactiveSecurityAutoConfiguration",
			"org.springframework.boot.actuate.autoconfigure.security.servlet.ManagementWebSecurityAutoConfiguration",
			"org.springframework.boot.actuate.autoconfigure.security.reactive.ReactiveManagementWebSecurityAutoConfiguration" })
	static class Orders {

		@LeaderOnly(key = "#tenant")
		@PostMapping("/orders/{tenant}")
		public Handlers.Order order(@PathVariable String tenant) {
			return new Handlers.Order(tenant, List.of());
		}

		@LeaderOnly(key = "#tenant")
		@GetMapping(path = "/export/{tenant}", produces = "application/octet-stream")
		public Flux<byte[]> export(@PathVariable String tenant) {
			return Flux.just(new byte[20_000]).repeat(999);
		}

		@Bean
		@Primary
		Owners owners(@Qualifier("leaderElectionOwners") Owners elected, Environment environment) {
			Optional<Owner> owner = Optional.ofNullable(environment.getProperty("owner.address"))
				.map((address) -> new Owner(URI.create(address), environment.getProperty("owner.secret")));
			return Server.withOwners(elected, (key) -> owner.filter((alive) -> !"dead".equals(key)),
					elected::isLeaving);
		}

		/** Or the slow readers would use up the memory of the machine's sockets. */
		@Bean
		WebServerFactoryCustomizer<WebServerFactory> smallSendBuffers() {
			return (factory) -> {
				if (factory instanceof TomcatServletWebServerFactory tomcat) {
					tomcat.addConnectorCustomizers((connector) -> connector.setProperty("socket.txBufSize", "32768"));
				}
				else if (factory instanceof NettyReactiveWebServerFactory netty) {
					netty.addServerCustomizers((server) -> server.childOption(ChannelOption.SO_SNDBUF, 32_768));
				}
			};
		}

		@RestController
		@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
		static class MvcUploads {

			@PostMapping("/uploads")
			long upload(InputStream body) throws IOException {
				return body.transferTo(OutputStream.nullOutputStream());
			}

		}

		@RestController
		@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
		static class WebFluxUploads {

			@PostMapping("/uploads")
			Mono<Long> upload(ServerHttpRequest request) {
				return request.getBody().doOnNext(DataBufferUtils::release).count();
			}

		}

	}

}
