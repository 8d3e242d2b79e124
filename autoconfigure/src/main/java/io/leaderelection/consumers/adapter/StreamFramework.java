package io.leaderelection.consumers.adapter;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.cloud.stream.binding.Bindable;
import org.springframework.cloud.stream.binding.BindingService;
import org.springframework.cloud.stream.binding.InputBindingLifecycle;
import org.springframework.context.Lifecycle;
import org.springframework.messaging.MessageChannel;

/**
 * Spring Cloud Stream. A binder makes a consumer and starts it in one step, which leaves
 * no time to hook it. So inputs are bound with their auto-startup off.
 */
final class StreamFramework implements Framework {

	@Override
	public List<Adapter> adapters(Object component) {
		if (component instanceof StreamInput input) {
			return input.adapters();
		}
		return (component instanceof AllInputs all) ? all.unseen() : List.of();
	}

	@Override
	public List<String> otherIds(ListableBeanFactory beans) {
		return inputNames(beans).filter((name) -> isChannel(name, beans)).toList();
	}

	/** Spring goes on binding it on every replica, but leaves it stopped. */
	@Override
	public List<Lifecycle> othersWithId(String id, ListableBeanFactory beans) {
		if (!otherIds(beans).contains(id)) {
			return List.of();
		}
		StreamInput input = input(id, beans);
		input.setAutoStartup(false);
		return List.of(input);
	}

	@Override
	public List<Lifecycle> standIns(Object component, ListableBeanFactory beans) {
		if (!(component instanceof InputBindingLifecycle lifecycle)) {
			return List.of();
		}
		List<StreamInput> inputs = otherIds(beans).stream()
			.map((name) -> input(name, beans))
			.filter(StreamInput::isAutoStartup)
			.toList();
		List<Adapter> unseen = inputNames(beans).filter((name) -> !isChannel(name, beans))
			.<Adapter>map((name) -> new Unseen("the binding " + name + " has no channel whose messages can be counted",
					"Use a plain Consumer or Function."))
			.toList();
		List<Lifecycle> standIns = new ArrayList<>(List.of(new AllInputs(lifecycle, inputs, unseen)));
		standIns.addAll(inputs);
		return standIns;
	}

	private static Stream<String> inputNames(ListableBeanFactory beans) {
		return beans.getBeansOfType(Bindable.class).values().stream().flatMap((each) -> each.getInputs().stream());
	}

	private static boolean isChannel(String name, ListableBeanFactory beans) {
		return beans.containsBean(name) && beans.isTypeMatch(name, MessageChannel.class);
	}

	private static StreamInput input(String name, ListableBeanFactory beans) {
		return new StreamInput(name, beans.getBean(name), beans.getBean(BindingService.class));
	}

	/** Binds every input, and leaves it to their stand-ins to start these. */
	private record AllInputs(InputBindingLifecycle original, List<StreamInput> inputs,
			List<Adapter> unseen) implements StandIn {

		@Override
		public void start() {
			this.inputs.forEach((input) -> input.setAutoStartup(false));
			try {
				this.original.start();
			}
			finally {
				this.inputs.forEach((input) -> input.setAutoStartup(true));
			}
		}

		@Override
		public void stop() {
			this.original.stop();
		}

		@Override
		public boolean isRunning() {
			return this.original.isRunning();
		}

		@Override
		public String toString() {
			return this.original.getClass().getName();
		}

	}

}
