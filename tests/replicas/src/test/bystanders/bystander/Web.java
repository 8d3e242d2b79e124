package bystander;

import java.util.List;
import java.util.stream.Stream;

import org.springframework.core.env.Environment;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * The server's converters, and what clients send once their JSON converter is replaced.
 */
@Component
record Web(RequestMappingHandlerAdapter handlers, Environment environment) implements Bystander.Witness {

	@Override
	public Stream<String> facts() {
		RestTemplate template = new RestTemplate();
		List<HttpMessageConverter<?>> converters = template.getMessageConverters();
		HttpMessageConverter<?> json = converters.stream()
			.filter((each) -> each.canWrite(Accounts.Account.class, MediaType.APPLICATION_JSON))
			.findFirst()
			.orElseThrow();
		// A replacement comes last.
		converters.remove(json);
		converters.add(json);
		String url = "http://127.0.0.1:" + this.environment.getProperty("local.server.port") + "/type";
		return Stream.of(
				"server converters " + this.handlers.getMessageConverters().stream().map(Bystander::typeOf).toList(),
				"client converters " + converters.stream().map(Bystander::typeOf).toList(),
				"RestTemplate sends " + template.postForObject(url, new Accounts.Account(), String.class),
				"RestClient sends " + RestClient.create(template)
					.post()
					.uri(url)
					.body(new Accounts.Account())
					.retrieve()
					.body(String.class));
	}

}
