package io.leaderelection.election.kubernetes.http;

import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.election.rules.LeaseStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.kubernetes.http.Clients.LEASES;
import static io.leaderelection.election.kubernetes.http.Clients.PATIENT;
import static io.leaderelection.election.kubernetes.http.Clients.await;
import static org.assertj.core.api.Assertions.assertThat;

@Timeout(60)
class WatchTests {

	private static final String STREAM = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

	private static final String EVENTS = """
			{"type":"ADDED","object":{"name":"gr\u00fc\u00df"}}
			{"type":"BOOKMARK","object":{}}

			{"type":"DELETED","object":{"name":"b"}}
			""";

	private final Set<Thread> before = Thread.getAllStackTraces().keySet();

	private final Clients.Heard heard = new Clients.Heard();

	@Test
	void aLineThatNeverEndsEndsTheWatch() {
		Clients.Heard listener = new Clients.Heard();
		WatchStream stream = new WatchStream(new Answers(Route.of(Clients.to("http://127.0.0.1:1").build(), null)),
				listener);
		stream.received(new byte[WatchStream.LONGEST_EVENT]);
		assertThat(listener.lines).isEmpty();
		stream.received(new byte[2]);
		assertThat(listener.lines).singleElement().asString().contains("more than 16 MB");
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 7, 1000 })
	void eventsArriveWithoutAnUpgradeHoweverTheyAreCut(int chunk) throws Exception {
		List<String> requests = new CopyOnWriteArrayList<>();
		try (RawServer server = new RawServer((socket) -> {
			requests.add(RawServer.readHead(socket));
			stream(socket, EVENTS, chunk);
		}); ApiClient api = clientOf(server)) {
			LeaseStore.Watch watch = api.watch(LEASES, "5", PATIENT, this.heard);
			await().until(() -> this.heard.lines.size() == 2);
			watch.close();
			assertNothingIsLeft(server);
			assertThat(this.heard.lines).containsExactly("changed gr\u00fc\u00df", "deleted b");
			assertThat(requests.get(0)).contains("&watch=true&resourceVersion=5").doesNotContainIgnoringCase("upgrade");
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{"type":"ERROR","object":{"message":"too old"}} | open | The watch ended: too old
			<html> | open | The answer is not JSON: <html>
			'' | end | The watch was closed
			'' | cut | The watch broke:
			""")
	void theEndIsReportedOnceAndLeavesNothing(String line, String then, String message) throws Exception {
		try (RawServer server = new RawServer((socket) -> {
			RawServer.readHead(socket);
			stream(socket, line + "\n" + line + "\n", 1000);
			if (then.equals("end")) {
				RawServer.write(socket, "0\r\n\r\n");
			}
			if (then.equals("cut")) {
				await().until(() -> this.heard.lines.contains("open"));
				socket.shutdownOutput();
			}
		}); ApiClient api = clientOf(server)) {
			api.watch(LEASES, "5", PATIENT, this.heard);
			this.heard.lines.add("open");
			assertNothingIsLeft(server);
			assertThat(this.heard.lines).filteredOn((heard) -> !heard.equals("open"))
				.singleElement()
				.asString()
				.startsWith(message)
				.endsWith(" (direct)");
		}
	}

	@Test
	void closingTheClientEndsItsWatchesQuietly() throws Exception {
		try (RawServer server = new RawServer((socket) -> {
			RawServer.readHead(socket);
			stream(socket, "", 1);
		})) {
			try (ApiClient api = clientOf(server)) {
				api.watch(LEASES, "5", PATIENT, this.heard);
			}
			assertNothingIsLeft(server);
			assertThat(this.heard.lines).isEmpty();
		}
	}

	private void assertNothingIsLeft(RawServer server) {
		await().until(() -> server.open() == 0 && Clients.selectorsSince(this.before).isEmpty());
	}

	private static ApiClient clientOf(RawServer server) {
		return new ApiClient(new Connector(Clients.to("http://" + server.address()).build()));
	}

	private static void stream(Socket socket, String text, int chunk) throws Exception {
		RawServer.write(socket, STREAM);
		byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
		for (int from = 0; from < bytes.length; from += chunk) {
			int length = Math.min(chunk, bytes.length - from);
			RawServer.write(socket, Integer.toHexString(length) + "\r\n");
			socket.getOutputStream().write(bytes, from, length);
			RawServer.write(socket, "\r\n");
		}
	}

}
