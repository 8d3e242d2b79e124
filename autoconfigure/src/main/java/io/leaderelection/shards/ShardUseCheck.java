package io.leaderelection.shards;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.ShardState;
import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.election.config.InvalidElectionPropertyException;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.scan.StartupCheck;
import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.key.CallKey;

import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.ApplicationListenerMethodAdapter;
import org.springframework.context.event.GenericApplicationListener;
import org.springframework.context.event.GenericApplicationListenerAdapter;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.core.ResolvableType;

/**
 * Stops the startup of an application whose work for shards would never run. A bean that
 * needs {@link Shards} fails by itself, which the failure analyzer explains.
 */
final class ShardUseCheck implements StartupCheck {

	private static final List<Class<?>> BEANS_FOR_SHARDS = List.of(ShardTask.class, ShardState.class);

	private final AnnotatedMethods keyed = new AnnotatedMethods(
			(method, type) -> Coverage.covers(method, type) && CallKey.isDeclaredBy(method, type));

	private final ConfigurableApplicationContext context;

	private final boolean shardsAreOn;

	ShardUseCheck(ConfigurableApplicationContext context, boolean shardsAreOn) {
		this.context = context;
		this.shardsAreOn = shardsAreOn;
	}

	@Override
	public void checkOwn(Map<String, Class<?>> types) {
		checkUses(this.context, types);
	}

	@Override
	public void checkRelative(ConfigurableApplicationContext relative, Map<String, Class<?>> types) {
		checkUses(relative, types);
		for (Class<?> type : BEANS_FOR_SHARDS) {
			for (String name : relative.getBeanNamesForType(type, true, false)) {
				throw new IllegalStateException("The " + type.getSimpleName() + " '" + name
						+ "' is in a parent or child "
						+ "context that has no election, so it would never run. Move it to the context that has the election");
			}
		}
	}

	private void checkUses(ConfigurableApplicationContext context, Map<String, Class<?>> types) {
		if (this.shardsAreOn) {
			return;
		}
		List<String> uses = new ArrayList<>();
		for (Class<?> type : BEANS_FOR_SHARDS) {
			for (String name : context.getBeanNamesForType(type, true, false)) {
				uses.add("the bean '" + name + "' is a " + type.getSimpleName());
			}
		}
		listener(context, ShardGrantedEvent.class).ifPresent(uses::add);
		listener(context, ShardRevokedEvent.class).ifPresent(uses::add);
		types.forEach((name, type) -> this.keyed.of(type)
			.forEach((method) -> uses
				.add("@LeaderOnly has a key on " + method.getName() + "() of the bean '" + name + "'")));
		if (!uses.isEmpty()) {
			throw InvalidElectionPropertyException.shardsNeeded(uses.get(0));
		}
	}

	/** One that takes any event, or any record, does not count. */
	private static Optional<String> listener(ConfigurableApplicationContext context, Class<?> event) {
		Set<String> found = listenersOf(context, event);
		if (!found.isEmpty()) {
			found.removeAll(listenersOf(context, Record.class));
		}
		return found.stream().findFirst().map((name) -> name + " listens for " + event.getSimpleName());
	}

	private static Set<String> listenersOf(ConfigurableApplicationContext context, Class<?> payload) {
		ResolvableType event = ResolvableType.forClassWithGenerics(PayloadApplicationEvent.class, payload);
		Set<String> names = new TreeSet<>();
		if (context instanceof AbstractApplicationContext known) {
			for (ApplicationListener<?> listener : List.copyOf(known.getApplicationListeners())) {
				GenericApplicationListener generic = (listener instanceof GenericApplicationListener own) ? own
						: new GenericApplicationListenerAdapter(listener);
				if (generic.supportsEventType(event)) {
					names.add((listener instanceof ApplicationListenerMethodAdapter method) ? method.getListenerId()
							: listener.getClass().getName());
				}
			}
		}
		// Only the definition shows a lambda's or a lazy bean's type of event.
		for (String name : context
			.getBeanNamesForType(ResolvableType.forClassWithGenerics(ApplicationListener.class, event), true, false)) {
			names.add("the bean '" + name + "'");
		}
		return names;
	}

}
