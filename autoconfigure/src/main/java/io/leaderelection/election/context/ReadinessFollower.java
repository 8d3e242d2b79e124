package io.leaderelection.election.context;

import java.util.Objects;

import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Input;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Tells the election whether the application accepts traffic. That is Boot's own state
 * and not the readiness probe, which with {@code followers-ready=false} waits for a term.
 */
final class ReadinessFollower
		implements ElectionObserver, ApplicationListener<AvailabilityChangeEvent<ReadinessState>> {

	private final ConfigurableApplicationContext context;

	private final ApplicationAvailability availability;

	private @Nullable Inbox inbox;

	ReadinessFollower(ConfigurableApplicationContext context, ApplicationAvailability availability) {
		this.context = context;
		this.availability = availability;
	}

	@Override
	public synchronized void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		this.context.addApplicationListener(this);
		// Only a SpringApplication says when it is ready, which is after its runners.
		tell(this.availability.getState(ReadinessState.class,
				this.context.containsLocalBean("springApplicationArguments") ? ReadinessState.REFUSING_TRAFFIC
						: ReadinessState.ACCEPTING_TRAFFIC));
	}

	@Override
	public void onApplicationEvent(AvailabilityChangeEvent<ReadinessState> event) {
		tell(event.getState());
	}

	private synchronized void tell(ReadinessState state) {
		Objects.requireNonNull(this.inbox).tell(new Input.Readiness(state == ReadinessState.ACCEPTING_TRAFFIC));
	}

	// On other threads, two changes could overtake each other.
	@Override
	public boolean supportsAsyncExecution() {
		return false;
	}

	@Override
	public void stopped() {
		this.context.removeApplicationListener(this);
	}

}
