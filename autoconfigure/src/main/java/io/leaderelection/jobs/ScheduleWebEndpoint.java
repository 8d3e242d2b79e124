package io.leaderelection.jobs;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;

/**
 * Puts the reason for a refusal into the answer. Boot's own error page leaves it out.
 */
@EndpointWebExtension(endpoint = ScheduleEndpoint.class)
class ScheduleWebEndpoint {

	private final ScheduleEndpoint endpoint;

	ScheduleWebEndpoint(ScheduleEndpoint endpoint) {
		this.endpoint = endpoint;
	}

	@ReadOperation
	public WebEndpointResponse<Object> job(@Selector String job, @org.springframework.lang.Nullable String key) {
		return answer(() -> this.endpoint.job(job, key), WebEndpointResponse.STATUS_NOT_FOUND);
	}

	/** The action is optional here, so that its lack gets a reason too. */
	@WriteOperation
	public WebEndpointResponse<Object> order(@Selector String job, @org.springframework.lang.Nullable String action,
			@org.springframework.lang.Nullable String key, @org.springframework.lang.Nullable String due) {
		return answer(() -> this.endpoint.order(job, Objects.requireNonNullElse(action, ""), key, due),
				WebEndpointResponse.STATUS_BAD_REQUEST);
	}

	private static WebEndpointResponse<Object> answer(Supplier<Object> operation, int statusIfRefused) {
		try {
			return new WebEndpointResponse<>(operation.get());
		}
		catch (InvalidEndpointRequestException ex) {
			return new WebEndpointResponse<>(Map.of("error", ex.getReason()), statusIfRefused);
		}
		catch (CompletionException ex) {
			String reason = String.valueOf(Objects.requireNonNullElse(ex.getCause(), ex).getMessage());
			return new WebEndpointResponse<>(Map.of("error", reason), WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
		}
	}

}
