package io.leaderelection.autoconfigure;

import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.LeadershipGrantedEvent;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;

import static org.assertj.core.api.Assertions.assertThat;

class LazyListenerTests {

	@Test
	void oneThatCannotBeMadeKeepsTheEventFromNoOther() {
		AtomicInteger heard = new AtomicInteger();
		Contexts.off().withBean("broken", Granted.class, () -> {
			throw new IllegalStateException("down");
		}, (bean) -> bean.setLazyInit(true))
			.withBean("sound", Granted.class, () -> new Granted(heard), (bean) -> bean.setLazyInit(true))
			.withInitializer(Contexts.listening(LeadershipGrantedEvent.class, heard::incrementAndGet))
			.run((context) -> Contexts.await().until(() -> heard.get() >= 2));
		assertThat(heard).hasValue(2);
	}

	record Granted(
			AtomicInteger heard) implements ApplicationListener<PayloadApplicationEvent<LeadershipGrantedEvent>> {

		@Override
		public void onApplicationEvent(PayloadApplicationEvent<LeadershipGrantedEvent> event) {
			this.heard.incrementAndGet();
		}

	}

}
