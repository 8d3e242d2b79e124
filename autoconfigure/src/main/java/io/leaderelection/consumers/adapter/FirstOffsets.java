package io.leaderelection.consumers.adapter;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;

import org.springframework.kafka.listener.ContainerProperties;

/**
 * Commits where a consumer with assigned partitions begins, if nothing is committed yet.
 * Otherwise the next leader would begin at the latest record, past those in between.
 * Spring does this itself for partitions that a group hands out.
 */
final class FirstOffsets {

	private final Set<Consumer<?, ?>> done = Collections
		.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

	private final ContainerProperties container;

	FirstOffsets(ContainerProperties container) {
		this.container = container;
	}

	/** Called before each poll, which a failure puts off. */
	void commit(Consumer<?, ?> consumer) {
		if (this.container.getTopicPartitions() == null || this.done.contains(consumer)
				|| this.container.getAssignmentCommitOption() == ContainerProperties.AssignmentCommitOption.NEVER) {
			return;
		}
		try {
			Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(consumer.assignment());
			Map<TopicPartition, OffsetAndMetadata> firsts = new HashMap<>();
			for (TopicPartition partition : consumer.assignment()) {
				if (committed.get(partition) == null) {
					firsts.put(partition, new OffsetAndMetadata(consumer.position(partition)));
				}
			}
			if (!firsts.isEmpty()) {
				consumer.commitSync(firsts);
			}
			this.done.add(consumer);
		}
		catch (WakeupException ex) {
			// It was meant for the poll.
			consumer.wakeup();
		}
	}

}
