package secured;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.election.config.LeaderElectionProperties;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * An application with TLS and Spring Security, set up as the manual says.
 */
@SpringBootApplication
public class Secured {

	public static void main(String[] args) {
		SpringApplication.run(Secured.class, args);
	}

	@Bean
	SecurityFilterChain security(HttpSecurity http) {
		// @formatter:off
		http.authorizeHttpRequests((requests) -> requests
			.requestMatchers(EndpointRequest.to("health")).permitAll()
			.anyRequest().authenticated());
		// Only if you POST to the endpoint
		http.csrf((csrf) -> csrf.ignoringRequestMatchers(EndpointRequest.to("leaderelection", "leaderjobs")));
		// @formatter:on
		return http.httpBasic(Customizer.withDefaults()).build();
	}

	@RestController
	static class Answers {

		private final Leadership leadership;

		private final LeaderElectionProperties properties;

		Answers(Leadership leadership, LeaderElectionProperties properties) {
			this.leadership = leadership;
			this.properties = properties;
		}

		@LeaderOnly
		@GetMapping("/served-by")
		String servedBy() {
			return this.leadership.identity();
		}

		@GetMapping("/properties")
		String properties() {
			return this.properties.toString();
		}

	}

}
