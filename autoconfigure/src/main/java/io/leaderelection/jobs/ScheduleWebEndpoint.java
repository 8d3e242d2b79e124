package io.leaderelection.jobs;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;

import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;

/**
 * Gives an unknown job, and an order that could not be stored, a status of their own and
 * a reason. Boot's own error page leaves that out.
 */
@EndpointWebExtension(endpoint = ScheduleEndpoint.class)
class ScheduleWebEndpoint {

	private final ScheduleEndpoint endpoint;

	ScheduleWebEndpoint(ScheduleEndpoint endpoint) {
		this.endpoint = endpoint;
	}

	@ReadOperation
	public WebEndpointResponse<Object> job(@Selector String job, @org.springframework.lang.Nullable String key) {
		try {
			return new WebEndpointResponse<>(this.endpoint.job(job, key));
		}
		catch (InvalidEndpointRequestException ex) {
			return new WebEndpointResponse<>(Map.of("error", ex.getReason()), WebEndpointResponse.STATUS_NOT_FOUND);
		}
	}

	/** The action is optional here, so that its lack is answered with the actions. */
	@WriteOperation
	public WebEndpointResponse<Object> order(@Selector String job, @org.springframework.lang.Nullable String action,
			@org.springframework.lang.Nullable String key, @org.springframework.lang.Nullable String due) {
		try {
			return new WebEndpointResponse<>(
					this.endpoint.order(job, Objects.requireNonNullElse(action, ""), key, due));
		}
		catch (CompletionException ex) {
			String reason = String.valueOf(Objects.requireNonNullElse(ex.getCause(), ex).getMessage());
			return new WebEndpointResponse<>(Map.of("error", reason), WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
		}
	}

}
