package io.leaderelection.consumers.adapter;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import org.springframework.cloud.stream.binder.Binding;
import org.springframework.cloud.stream.binder.ConsumerProperties;
import org.springframework.cloud.stream.binder.DefaultBinding;
import org.springframework.cloud.stream.binding.BindingService;
import org.springframework.context.Lifecycle;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * An input of Spring Cloud Stream, which has an endpoint for each destination. Those are
 * started, and not their bindings, because a binding that the broker's absence has
 * delayed ignores {@code start()}.
 */
final class StreamInput implements StandIn {

	private final String name;

	private final Object channel;

	private final BindingService service;

	/** Looked up once, so that what is started is what was hooked. */
	private volatile List<Lifecycle> endpoints;

	StreamInput(String name, Object channel, BindingService service) {
		this.name = name;
		this.channel = channel;
		this.service = service;
		this.endpoints = bound();
	}

	@Override
	public Object original() {
		return this.channel;
	}

	List<Adapter> adapters() {
		this.endpoints = bound();
		List<Adapter> adapters = new ArrayList<>(Downstream.handOffs(this.channel));
		adapters.add(new Group(this.name, this.service));
		this.endpoints.forEach((endpoint) -> adapters.addAll(Frameworks.adapters(endpoint)));
		return adapters;
	}

	private List<Lifecycle> bound() {
		return bindings().stream().flatMap(StreamInput::endpointOf).toList();
	}

	private List<Binding<?>> bindings() {
		return this.service.getConsumerBindings(this.name);
	}

	private static Stream<Lifecycle> endpointOf(Binding<?> binding) {
		if (binding instanceof BindingService.LateBinding) {
			return Fields.<Binding<?>>read(binding, BindingService.LateBinding.class, "delegate")
				.stream()
				.flatMap(StreamInput::endpointOf);
		}
		return (binding instanceof DefaultBinding)
				? Fields.<Lifecycle>read(binding, DefaultBinding.class, "lifecycle").stream() : Stream.of(binding);
	}

	@Override
	public void start() {
		Assert.state(!this.endpoints.isEmpty() && this.endpoints.size() == bindings().size(),
				() -> this + " is not bound yet. Spring Cloud Stream logs why, and tries again");
		this.endpoints.forEach(Lifecycle::start);
	}

	@Override
	public void stop() {
		this.endpoints.forEach(Lifecycle::stop);
	}

	@Override
	public boolean isRunning() {
		return this.endpoints.stream().anyMatch(Lifecycle::isRunning);
	}

	boolean isAutoStartup() {
		return properties().isAutoStartup();
	}

	void setAutoStartup(boolean on) {
		properties().setAutoStartup(on);
	}

	private ConsumerProperties properties() {
		return this.service.getBindingServiceProperties().getConsumerProperties(this.name);
	}

	@Override
	public String toString() {
		return "the binding " + this.name;
	}

	/** What lets the next leader go on where the last one stopped. */
	private record Group(String binding, BindingService service) implements Adapter {

		@Override
		public Optional<Objection> flaw() {
			return StringUtils.hasText(this.service.getBindingServiceProperties().getGroup(this.binding))
					? Optional.empty() : Optional.of(new Objection("the binding " + this.binding + " has no group",
							"Set spring.cloud.stream.bindings." + this.binding + ".group."));
		}

	}

}
