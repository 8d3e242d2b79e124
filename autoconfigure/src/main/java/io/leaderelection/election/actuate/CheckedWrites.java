package io.leaderelection.election.actuate;

import java.util.Map;
import java.util.Objects;

import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameter;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;

/**
 * Refuses a POST to one endpoint if it has an argument that the operation would not get.
 * Boot drops those in silence, and what is left can mean something else, such as to step
 * down. The reason for any refusal is put into the answer, since Boot's error page leaves
 * it out.
 *
 * @param id the endpoint's
 */
public record CheckedWrites(String id) implements OperationInvokerAdvisor {

	@Override
	public OperationInvoker apply(EndpointId endpoint, OperationType type, OperationParameters parameters,
			OperationInvoker invoker) {
		if (type != OperationType.WRITE || !endpoint.toString().equals(this.id)) {
			return invoker;
		}
		// A call through JMX has just the operation's parameters, and shows an exception.
		return (call) -> call.canResolve(WebServerNamespace.class) ? post(call, parameters, invoker)
				: invoker.invoke(call);
	}

	private static @Nullable Object post(InvocationContext call, OperationParameters parameters,
			OperationInvoker invoker) {
		try {
			call.getArguments().forEach((name, value) -> check(name, value, parameters));
			return invoker.invoke(call);
		}
		catch (InvalidEndpointRequestException ex) {
			return new WebEndpointResponse<>(Map.of("error", String.valueOf(ex.getMessage())),
					WebEndpointResponse.STATUS_BAD_REQUEST);
		}
	}

	private static void check(String name, @Nullable Object value, OperationParameters parameters) {
		OperationParameter parameter = parameters.stream()
			.filter((each) -> each.getName().equals(name))
			.findFirst()
			.orElseThrow(
					() -> refusal(
							"There is no parameter '" + LogText.of(name) + "'"
									+ (parameters.hasParameters() ? ". The parameters are "
											+ parameters.stream().map(OperationParameter::getName).sorted().toList()
											: ", unless the request is sent as application/json")));
		// Boot would convert it to null, as if it had been left out.
		if (parameter.getType() != String.class && Objects.toString(value, "").isBlank()) {
			throw refusal("The parameter '" + name + "' has no value");
		}
	}

	private static InvalidEndpointRequestException refusal(String reason) {
		return new InvalidEndpointRequestException(reason, reason);
	}

}
