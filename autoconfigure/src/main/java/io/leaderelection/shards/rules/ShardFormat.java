package io.leaderelection.shards.rules;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;

import io.leaderelection.shards.rules.Table.Grant;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of the table and of reports, as the notes of their Leases. A checksum
 * makes an edited one unreadable. Every later release must read what this writes.
 */
final class ShardFormat {

	private static final String CHECKSUM = "checksum";

	private static final String MEMBER = "member";

	private static final String OWNER = "owner ";

	private static final String UNCONFIRMED = "unconfirmed ";

	private ShardFormat() {
	}

	static Map<String, String> encode(MemberReport report) {
		Map<String, String> notes = new HashMap<>(Map.of(MEMBER, report.member(), "wants",
				Integer.toString(report.wants()), "seen", Long.toString(report.seen()), "holds",
				ShardSetFormat.format(report.holds()), "refuses", ShardSetFormat.format(report.refuses())));
		Condition condition = report.condition();
		Map.of("rank", (condition.rank() != Rank.ABLE) ? condition.rank().text() : "", "period",
				millis(condition.period()), "failing", ShardSetFormat.format(condition.failing()), "proof",
				millis(condition.proof()), "avoids", ShardSetFormat.format(condition.avoids()), "tries",
				ShardSetFormat.format(condition.tries()), "revision", report.revision())
			.forEach((key, value) -> notes.compute(key, (same, absent) -> value.isEmpty() ? null : value));
		return sealed(notes);
	}

	private static String millis(long nanos) {
		return (nanos > 0) ? Long.toString(TimeUnit.NANOSECONDS.toMillis(nanos)) : "";
	}

	private static long nanos(Map<String, String> notes, String key) {
		return TimeUnit.MILLISECONDS.toNanos(Integer.parseInt(notes.getOrDefault(key, "0")));
	}

	static @Nullable MemberReport decodeReport(Map<String, String> notes) {
		return decode(notes,
				() -> new MemberReport(get(notes, MEMBER),
						Objects.checkIndex(Integer.parseInt(get(notes, "wants")), Table.MOST_SHARDS + 1),
						Long.parseLong(get(notes, "seen")), ShardSetFormat.parse(get(notes, "holds")),
						ShardSetFormat.parse(get(notes, "refuses")), decodeCondition(notes), get(notes, "revision")));
	}

	private static Condition decodeCondition(Map<String, String> notes) {
		// A later release's rank is some reason not to be given shards.
		String text = notes.getOrDefault("rank", Rank.ABLE.text());
		Rank rank = Stream.of(Rank.values()).filter((each) -> each.text().equals(text)).findAny().orElse(Rank.UNREADY);
		return new Condition(rank, nanos(notes, "period"), ShardSetFormat.parse(get(notes, "failing")),
				nanos(notes, "proof"), ShardSetFormat.parse(get(notes, "avoids")),
				ShardSetFormat.parse(get(notes, "tries")));
	}

	/** The notes of a release that another replica writes for a member. */
	static Map<String, String> endOf(Member member) {
		return Map.of(MEMBER, member.id());
	}

	static boolean areAbout(Member member, Map<String, String> notes) {
		return member.id().equals(notes.get(MEMBER));
	}

	static Map<String, String> encode(Table table) {
		Map<String, String> notes = new HashMap<>();
		notes.put("serial", Long.toString(table.serial()));
		notes.put("count", Integer.toString(table.count()));
		Map<Member, SortedMap<Long, List<Integer>>> owned = new HashMap<>();
		List<Integer> recalled = new ArrayList<>();
		table.grants().forEach((shard, grant) -> {
			owned.computeIfAbsent(grant.owner(), (owner) -> new TreeMap<>())
				.computeIfAbsent(grant.since(), (since) -> new ArrayList<>())
				.add(shard);
			if (grant.recalled()) {
				recalled.add(shard);
			}
		});
		owned.forEach((owner, bySince) -> notes.put(key(OWNER, owner),
				bySince.entrySet()
					.stream()
					.map((group) -> ShardSetFormat.format(group.getValue()) + "@" + group.getKey())
					.collect(Collectors.joining(" "))));
		notes.put("recalled", ShardSetFormat.format(recalled));
		table.unconfirmed().forEach((member) -> notes.put(key(UNCONFIRMED, member), ""));
		return sealed(notes);
	}

	static @Nullable Table decodeTable(Map<String, String> notes) {
		return decode(notes, () -> {
			int count = Objects.checkIndex(Integer.parseInt(get(notes, "count")) - 1, Table.MOST_SHARDS) + 1;
			Set<Integer> recalled = ShardSetFormat.parse(get(notes, "recalled"));
			Map<Integer, Grant> grants = new TreeMap<>();
			Set<Member> unconfirmed = new HashSet<>();
			notes.forEach((key, value) -> {
				if (key.startsWith(UNCONFIRMED)) {
					unconfirmed.add(member(key));
				}
				for (String group : key.startsWith(OWNER) ? value.split(" ", -1) : new String[0]) {
					Member owner = member(key);
					String[] parts = group.split("@", 2);
					long since = Long.parseLong(parts[1]);
					ShardSetFormat.parse(parts[0])
						.forEach((shard) -> grants.put(Objects.checkIndex(shard, count),
								new Grant(owner, since, recalled.contains(shard))));
				}
			});
			return new Table(Long.parseLong(get(notes, "serial")), count, grants, unconfirmed);
		});
	}

	private static String key(String kind, Member member) {
		return kind + member.seat() + " " + member.id();
	}

	private static Member member(String key) {
		String[] parts = key.split(" ", 3);
		return new Member(Objects.checkIndex(Integer.parseInt(parts[1]), Member.SEATS), parts[2]);
	}

	private static String get(Map<String, String> notes, String key) {
		return notes.getOrDefault(key, "");
	}

	private static <T> @Nullable T decode(Map<String, String> notes, Supplier<T> parser) {
		try {
			return checksum(notes).equals(notes.get(CHECKSUM)) ? parser.get() : null;
		}
		catch (NumberFormatException | IndexOutOfBoundsException ex) {
			return null;
		}
	}

	static Map<String, String> sealed(Map<String, String> notes) {
		Map<String, String> sealed = new HashMap<>(notes);
		sealed.put(CHECKSUM, checksum(notes));
		return sealed;
	}

	private static String checksum(Map<String, String> notes) {
		CRC32 checksum = new CRC32();
		new TreeMap<>(notes).forEach((key, value) -> {
			if (!key.equals(CHECKSUM)) {
				checksum.update((key + "=" + value + "\n").getBytes(StandardCharsets.UTF_8));
			}
		});
		return Long.toHexString(checksum.getValue());
	}

}
