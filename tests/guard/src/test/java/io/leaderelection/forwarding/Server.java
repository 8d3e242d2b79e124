package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.TestLeadership;
import io.leaderelection.forwarding.Owners.Owner;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.transport.SenderContext;
import jakarta.servlet.http.HttpServletRequest;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.crypto.password.NoOpPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.multipart.MultipartFile;

/**
 * A whole application on loopback, behind Spring Security. It leads with the election
 * off, and the test says where it is to forward to.
 */
final class Server implements AutoCloseable {

	static final int MAX_BODY = 100_000;

	static final String PASSWORD = "only-for-tests";

	final ConfigurableApplicationContext context;

	final URI address;

	Server(WebApplicationType type, Class<?> advice, String... properties) {
		boolean servlet = type == WebApplicationType.SERVLET;
		this.context = application(type, Wiring.class, Handlers.class, advice, servlet ? Mvc.class : WebFlux.class,
				servlet ? MvcMirror.class : WebFluxMirror.class)
			.properties("leader-election.forwarding.max-body=" + MAX_BODY, "spring.security.user.name=ann",
					"spring.security.user.password=" + PASSWORD, "server.tomcat.threads.max=10",
					"server.tomcat.relaxed-query-chars=|,{,},[,]")
			.properties(properties)
			.run();
		this.address = bean(Leadership.class).leaderAddress().orElseThrow();
	}

	static SpringApplicationBuilder application(WebApplicationType type, Class<?>... sources) {
		SpringApplicationBuilder application = new SpringApplicationBuilder(
				new DefaultResourceLoader(withoutOtherLibraries()), sources)
			.web(type)
			.bannerMode(Banner.Mode.OFF)
			.properties("server.port=0", "server.address=127.0.0.1", "server.shutdown=immediate",
					"leader-election.enabled=false", "leader-election.retry-period=100ms", "leader-election.shards=1",
					"leader-election.forwarding.enabled=true", "leader-election.forwarding.wait=30s");
		return (type == WebApplicationType.SERVLET) ? application
				: application.initializers((GenericApplicationContext context) -> context.registerBean(netty()));
	}

	/** This replica as the election has it, with other owners. */
	static Owners withOwners(Owners elected, Function<String, Optional<Owner>> owners, BooleanSupplier leaving) {
		return new Owners() {

			@Override
			public Optional<Owner> of(String key) {
				return owners.apply(key);
			}

			@Override
			public boolean admits(String key) {
				return elected.admits(key);
			}

			@Override
			public String ownSecret() {
				return elected.ownSecret();
			}

			@Override
			public boolean isLeaving() {
				return leaving.getAsBoolean();
			}

		};
	}

	/** Boot would take Tomcat, which is here too. The class has moved in Boot 4. */
	private static Class<?> netty() {
		String old = "org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory";
		return ClassUtils.resolveClassName(ClassUtils.isPresent(old, null) ? old
				: "org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory", null);
	}

	/**
	 * Hides the auto-configuration of libraries of which other tests need only a part.
	 */
	private static ClassLoader withoutOtherLibraries() {
		return new ClassLoader(Server.class.getClassLoader()) {

			@Override
			public Enumeration<URL> getResources(String name) throws IOException {
				return Collections.enumeration(Collections.list(super.getResources(name))
					.stream()
					.filter((url) -> !url.toString().matches(".*spring-(cloud-stream|modulith).*"))
					.toList());
			}

		};
	}

	<T> T bean(Class<T> type) {
		return this.context.getBean(type);
	}

	void lead() {
		bean(TestLeadership.class).grant();
		bean(TestLeadership.class).grant("any");
	}

	void follow() {
		bean(TestLeadership.class).revoke();
		bean(TestLeadership.class).revoke("any");
	}

	Owner asOwner() {
		return new Owner(this.address, bean(Owners.class).ownSecret());
	}

	Wiring wiring() {
		return bean(Wiring.class);
	}

	List<String> runs() {
		return bean(Handlers.class).runs();
	}

	long count(String outcome) {
		return bean(MeterRegistry.class).find("leader.election.forwarding")
			.tag("outcome", outcome)
			.timers()
			.stream()
			.mapToLong(Timer::count)
			.sum();
	}

	@Override
	public void close() {
		this.context.close();
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Wiring {

		/** Those that were asked for, with "leader" for none. */
		final List<String> keys = new CopyOnWriteArrayList<>();

		volatile Owner holder;

		volatile boolean leaving;

		@Bean
		@Primary
		Owners owners(@Qualifier("leaderElectionOwners") Owners elected) {
			return withOwners(elected, (key) -> {
				this.keys.add(Objects.requireNonNullElse(key, "leader"));
				return Optional.ofNullable(this.holder);
			}, () -> this.leaving);
		}

		/** Does what a tracer's propagator does. */
		@Bean
		ObservationHandler<SenderContext<Object>> propagator() {
			return new ObservationHandler<>() {

				@Override
				public boolean supportsContext(Observation.Context context) {
					return context instanceof SenderContext;
				}

				@Override
				public void onStart(SenderContext<Object> context) {
					context.getSetter()
						.set(context.getCarrier(), "Traceparent",
								"child of " + context.getParentObservation().getContextView().getName());
				}

			};
		}

		@Bean
		@SuppressWarnings("deprecation") // A real hash would take most of the tests'
											// time.
		PasswordEncoder passwords() {
			return NoOpPasswordEncoder.getInstance();
		}

	}

	@RestController
	static class Mvc {

		@Bean
		SecurityFilterChain security(HttpSecurity http) throws Exception {
			return http.authorizeHttpRequests((requests) -> requests.anyRequest().authenticated())
				.httpBasic(Customizer.withDefaults())
				.csrf((csrf) -> csrf.disable())
				.build();
		}

		@LeaderOnly
		@GetMapping("/origin")
		String origin(HttpServletRequest request) {
			return request.getRequestURL() + " from " + request.getRemoteAddr();
		}

		@LeaderOnly(key = "#tenant")
		@PostMapping("/upload")
		String upload(@RequestPart String tenant, @RequestPart("file") MultipartFile part,
				@RequestPart("file") byte[] content) {
			return part.getOriginalFilename() + " " + part.getContentType() + " " + HexFormat.of().formatHex(content);
		}

	}

	@RestController
	static class WebFlux {

		@Bean
		SecurityWebFilterChain security(ServerHttpSecurity http) {
			return http.authorizeExchange((exchanges) -> exchanges.anyExchange().authenticated())
				.httpBasic(Customizer.withDefaults())
				.csrf((csrf) -> csrf.disable())
				.build();
		}

		@LeaderOnly
		@GetMapping("/origin")
		String origin(ServerHttpRequest request) {
			return request.getURI() + " from " + request.getRemoteAddress().getHostString();
		}

		@LeaderOnly(key = "#tenant")
		@PostMapping("/upload")
		String upload(@RequestPart String tenant, @RequestPart("file") FilePart part,
				@RequestPart("file") byte[] content) {
			return part.filename() + " " + part.headers().getContentType() + " " + HexFormat.of().formatHex(content);
		}

	}

	@RestControllerAdvice
	static class CatchAll {

		final AtomicInteger calls = new AtomicInteger();

		@ExceptionHandler
		ResponseEntity<Void> any(Exception failure) {
			return answer(500);
		}

		final ResponseEntity<Void> answer(int status) {
			this.calls.incrementAndGet();
			return ResponseEntity.status(status).build();
		}

	}

	static class Named extends CatchAll {

		@ExceptionHandler
		ResponseEntity<Void> refused(NotLeaderException refusal) {
			return answer(409);
		}

	}

}
