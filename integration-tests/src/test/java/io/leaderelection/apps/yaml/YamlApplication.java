package io.leaderelection.apps.yaml;

import java.util.List;
import java.util.Map;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * A controller, and the manual's way to keep it from answering in YAML.
 */
@SpringBootApplication
@RestController
public class YamlApplication {

	public static void main(String[] args) {
		SpringApplication.run(YamlApplication.class, args);
	}

	@GetMapping("/order")
	Map<String, Integer> order() {
		return Map.of("id", 1);
	}

	@Bean
	@ConditionalOnProperty("no-yaml")
	WebMvcConfigurer noYaml() {
		return new WebMvcConfigurer() {
			@Override
			public void extendMessageConverters(List<HttpMessageConverter<?>> converters) {
				converters.removeIf((each) -> each.getSupportedMediaTypes().contains(MediaType.APPLICATION_YAML));
			}
		};
	}

}
