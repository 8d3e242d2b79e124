package io.leaderelection.benchmark;

import java.util.List;
import java.util.Locale;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.peers.ClientJavaPeer;
import io.leaderelection.peers.Fabric8Peer;
import io.leaderelection.peers.KubeScheduler;

/**
 * An elector under test, at 15s / 10s / 2s.
 */
enum Contender {

	STARTER("This starter"), FABRIC8("fabric8"), CLIENT_JAVA("client-java"), CLIENT_GO("client-go");

	static final List<Contender> PEERS = List.of(FABRIC8, CLIENT_JAVA, CLIENT_GO);

	static final String QUIET = "-Drecorder.period=200000000";

	final String title;

	Contender(String title) {
		this.title = title;
	}

	Replica start(Arena arena) {
		return switch (this) {
			case STARTER -> start(arena, Application.sample().with("--leader-election.forwarding.enabled=false"));
			case FABRIC8 -> start(arena, Application.of(Fabric8Peer.class).with("15", "10", "2"));
			case CLIENT_JAVA -> start(arena,
					Application.of(ClientJavaPeer.class).with("15", "10", "2", arena.kubeconfig(null).toString()));
			case CLIENT_GO -> KubeScheduler.start(arena, null, 15, 10, 2);
		};
	}

	private static Replica start(Arena arena, Application application) {
		return arena.start(arena.nextName(), application.withJvmOptions(QUIET), null);
	}

	String key(String measure) {
		return measure + "-" + name().toLowerCase(Locale.ROOT);
	}

}
