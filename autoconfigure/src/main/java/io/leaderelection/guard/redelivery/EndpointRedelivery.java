package io.leaderelection.guard.redelivery;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import io.leaderelection.guard.CallAdmission;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.Lifecycle;
import org.springframework.integration.core.ErrorMessagePublisher;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.MessageChannel;
import org.springframework.util.ReflectionUtils;

/**
 * Lets a refusal pass a message-driven endpoint, such as a Stream binding's, to the
 * container inside it. Its error channel would drop the message or make a dead letter.
 */
record EndpointRedelivery(Redeliveries all) implements Redelivery {

	@Override
	public boolean keepRefused(Object component) {
		if (!(component instanceof MessageProducerSupport endpoint)) {
			return false;
		}
		List<Object> fields = new ArrayList<>();
		ReflectionUtils.doWithFields(endpoint.getClass(), (field) -> {
			ReflectionUtils.makeAccessible(field);
			fields.add(field.get(endpoint));
		}, (field) -> !Modifier.isStatic(field.getModifiers()));
		if (fields.stream()
			.filter((field) -> field instanceof Lifecycle && !(field instanceof AbstractEndpoint))
			.noneMatch(this.all::keepRefused)) {
			return false;
		}
		Optional.ofNullable(endpoint.getErrorChannel())
			.map(EndpointRedelivery::bypass)
			.ifPresent(endpoint::setErrorChannel);
		for (Object field : fields) {
			// It is called after the endpoint's own retries, and ignores a later
			// setChannel().
			if (field instanceof ErrorMessagePublisher recoverer) {
				Optional.ofNullable(recoverer.getChannel())
					.map(EndpointRedelivery::bypass)
					.ifPresent((channel) -> new DirectFieldAccessor(recoverer)
						.setPropertyValue("messagingTemplate.defaultDestination", channel));
			}
		}
		return true;
	}

	private static MessageChannel bypass(MessageChannel errors) {
		return (message, timeout) -> {
			if (message.getPayload() instanceof RuntimeException failure && CallAdmission.isRefusal(failure)) {
				throw failure;
			}
			return errors.send(message, timeout);
		};
	}

}
