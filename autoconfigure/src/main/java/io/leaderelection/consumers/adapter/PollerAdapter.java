package io.leaderelection.consumers.adapter;

import java.util.List;
import java.util.stream.Stream;

import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.integration.endpoint.AbstractPollingEndpoint;
import org.springframework.integration.endpoint.SourcePollingChannelAdapter;

/**
 * A polling endpoint of Spring Integration. It is stopped only after its last poll, since
 * a stop interrupts that poll. Until then a refused poll just takes nothing.
 */
record PollerAdapter(AbstractPollingEndpoint poller) implements Adapter {

	@Override
	public CallsInFlight hook() {
		List<Advice> chain = Fields.<List<Advice>>read(this.poller, AbstractPollingEndpoint.class, "adviceChain")
			.orElse(List.of());
		if (!chain.isEmpty() && chain.get(0) instanceof Counting ours) {
			return ours.calls();
		}
		Counting ours = new Counting(new CallsInFlight());
		this.poller.setAdviceChain(Stream.concat(Stream.of(ours), chain.stream()).toList());
		if (this.poller instanceof SourcePollingChannelAdapter source && source.getOutputChannel() != null) {
			// Inside the poll's transaction, which a refusal rolls back.
			source.setOutputChannel(new CountedChannel(ours.calls(), source.getOutputChannel()));
		}
		return ours.calls();
	}

	@Override
	public boolean hasDied() {
		return !this.poller.isRunning();
	}

	private record Counting(CallsInFlight calls) implements MethodInterceptor {

		@Override
		public @Nullable Object invoke(MethodInvocation poll) throws Throwable {
			try (CountedCall call = CountedCall.tryToBegin(this.calls)) {
				return (call != null) ? poll.proceed() : null;
			}
		}

	}

}
