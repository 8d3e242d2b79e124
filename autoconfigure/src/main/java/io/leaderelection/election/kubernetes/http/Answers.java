package io.leaderelection.election.kubernetes.http;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.http.HttpResponse;

/**
 * Reads what came back from a request, and words each failure with its cause and route.
 */
final class Answers {

	/** Leaves room for the route in a log line. */
	private static final int LONGEST_CAUSE = 400;

	private static final int DEEPEST_CAUSE = 20;

	private final Route route;

	Answers(Route route) {
		this.route = route;
	}

	JsonNode parse(String text) throws ApiException {
		JsonNode answer = Json.parse(text);
		if (answer.isMissingNode()) {
			throw failure("The answer is not JSON: " + text);
		}
		return answer;
	}

	ApiException refusal(HttpResponse<?> response, String occasion, String text) {
		String retryAfter = String.valueOf(response.header("Retry-After"));
		return new ApiException(response.code(),
				withRoute("HTTP " + response.code() + occasion + ": " + reason(response.code(), text)),
				retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0);
	}

	private static String reason(int code, String text) {
		if (code == 407) {
			return "the proxy wants credentials, or refuses those that it got. Put the user and password in its URL";
		}
		if (code == 404 && text.isBlank()) {
			return "an API server would say what is missing, so this is something else, such as a mock. Test several replicas with TestCluster";
		}
		// A page from a proxy or a load balancer is shown as it is.
		return Json.parse(text).path("message").asText(text);
	}

	ApiException failure(String what) {
		return new ApiException(withRoute(what));
	}

	private String withRoute(String what) {
		String shown = Secrets.hide(what).strip();
		return shown.substring(0, Math.min(shown.length(), LONGEST_CAUSE)) + ", at " + this.route;
	}

	/** The JDK client's commonest exceptions have no message. */
	static String cause(Throwable error) {
		List<Throwable> chain = Stream.iterate(error, Objects::nonNull, Throwable::getCause)
			.limit(DEEPEST_CAUSE)
			.toList();
		if (chain.stream()
			.anyMatch((link) -> link instanceof UnresolvedAddressException || link instanceof UnknownHostException)) {
			return "the host name does not resolve";
		}
		Throwable deepest = chain.get(chain.size() - 1);
		String unexplained = chain.stream().anyMatch(ConnectException.class::isInstance)
				? "the connection was refused, or the host cannot be reached"
				: deepest + Stream.of(deepest.getStackTrace()).findFirst().map((frame) -> " at " + frame).orElse("");
		return chain.stream()
			.filter((link) -> link.getMessage() != null && !link.getMessage().equals(String.valueOf(link.getCause())))
			.findFirst()
			.map((link) -> link.getMessage() + " [" + link.getClass().getSimpleName() + "]")
			.orElse(unexplained);
	}

}
