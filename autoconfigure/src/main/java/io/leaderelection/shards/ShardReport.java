package io.leaderelection.shards;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

import io.leaderelection.election.context.Feature;
import io.leaderelection.election.rules.Addresses;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.shards.driver.Sharding;
import io.leaderelection.shards.rules.KeyHash;
import io.leaderelection.shards.rules.Rank;
import io.leaderelection.shards.rules.ShardSetFormat;
import io.leaderelection.shards.rules.ShardStatus;

/**
 * What the probes, the endpoint and the meters say of shards. It reads memory only.
 */
public final class ShardReport implements Feature.Report {

	private final Sharding shards;

	private final ToLongFunction<String> transitions;

	/**
	 * Creates the report.
	 * @param transitions how many terms have begun or ended here, by reason
	 */
	public ShardReport(Sharding shards, ToLongFunction<String> transitions) {
		this.shards = shards;
		this.transitions = transitions;
	}

	@Override
	public Optional<String> fault() {
		return this.shards.status().workOverdue() ? Optional.of("A shard's work did not stop within the drain timeout")
				: Optional.empty();
	}

	@Override
	public Map<String, Object> healthDetails() {
		return Map.of("ownedShards", owned());
	}

	@Override
	public boolean isJoining() {
		return this.shards.isJoining();
	}

	@Override
	public boolean isRefused() {
		return this.shards.status().refused();
	}

	@Override
	public Optional<String> problem() {
		ShardStatus status = this.shards.status();
		return Optional.ofNullable(status.problem())
			.map(Failure::message)
			.or(() -> Optional.of(status.rank())
				.filter(Rank::isFault)
				.map((rank) -> "Left without shards, because " + rank.reason()));
	}

	boolean isFailing() {
		return this.shards.status().rank().isFault();
	}

	int count() {
		return this.shards.count();
	}

	int owned() {
		return this.shards.owned().size();
	}

	int members() {
		return this.shards.status().members().size();
	}

	double unowned() {
		return this.shards.status().countUnowned().stream().asDoubleStream().findAny().orElse(Double.NaN);
	}

	long transitions(String reason) {
		return this.transitions.applyAsLong(reason);
	}

	@Override
	public Map<String, Object> endpointDetails() {
		ShardStatus status = this.shards.status();
		Map<String, List<Integer>> byOwner = new TreeMap<>();
		status.members().forEach((member) -> byOwner.put(member.identity(), new ArrayList<>()));
		IntStream.range(0, status.count())
			.forEach((shard) -> status.runnerOf(shard)
				.map((member) -> byOwner.get(member.identity()))
				.ifPresent((held) -> held.add(shard)));
		Map<String, Object> owners = new LinkedHashMap<>();
		byOwner.forEach((identity, held) -> owners.put(identity, describe(held)));
		Map<String, Object> spread = new LinkedHashMap<>();
		spread.put("count", status.count());
		spread.put("rank", status.rank().text());
		spread.put("owners", owners);
		spread.put("unowned", describe(unowned(status)));
		return Map.of("shards", spread);
	}

	@Override
	public Map<String, Object> keyDetails(String key) {
		ShardStatus status = this.shards.status();
		int shard = KeyHash.shardOf(key, status.count());
		Map<String, Object> answer = new LinkedHashMap<>();
		answer.put("key", key);
		answer.put("shard", shard);
		status.ownerOf(shard).ifPresent((member) -> {
			answer.put("owner", member.identity());
			status.signatureOfOwner(shard)
				.map(Signature::address)
				.flatMap(Addresses::parse)
				.ifPresent((address) -> answer.put("address", address.toString()));
		});
		return answer;
	}

	private static Map<String, Object> describe(List<Integer> shards) {
		return new TreeMap<>(Map.of("count", shards.size(), "shards", ShardSetFormat.format(shards)));
	}

	private static List<Integer> unowned(ShardStatus status) {
		return IntStream.range(0, status.count()).filter((shard) -> status.runnerOf(shard).isEmpty()).boxed().toList();
	}

}
