package io.leaderelection.queue;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.context.Feature;
import io.leaderelection.queue.driver.QueueStatus;
import io.leaderelection.shards.ShardsFeature;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationContext;

/**
 * Plugs queues into the election and its endpoint.
 */
record QueueFeature(Queues queues, ShardsFeature shards,
		ApplicationContext context) implements Feature, Feature.Report, DisposableBean {

	@Override
	public void addTo(ElectionStart start) {
		this.queues.addTo(start, this.shards.host().orElse(null));
	}

	@Override
	public Optional<Report> report() {
		return Optional.of(this);
	}

	@Override
	public List<? extends Meters> meters() {
		return this.queues.drivers().stream().map((queue) -> new QueueMeters(queue)).toList();
	}

	@Override
	public Map<String, Object> endpointDetails() {
		Map<String, Object> byName = new LinkedHashMap<>();
		this.queues.drivers().forEach((queue) -> byName.put(queue.name(), describe(queue.status())));
		return byName.isEmpty() ? Map.of() : Map.of("queues", byName);
	}

	private static Map<String, Object> describe(QueueStatus status) {
		Map<String, Object> details = new LinkedHashMap<>();
		details.put("depth", status.depth());
		details.put("running", status.running());
		details.put("waitMillis", status.longestWait().toMillis());
		details.put("failing", status.failing());
		details.put("failingKeys",
				status.someFailing()
					.stream()
					.map((each) -> Map.of("key", each.key(), "failuresInARow", each.inARow(), "error", each.error()))
					.toList());
		Optional.ofNullable(status.keysError()).ifPresent((error) -> details.put("keysError", error));
		return details;
	}

	@Override
	public void destroy() {
		this.queues.dropThoseOf(this.context);
	}

}
