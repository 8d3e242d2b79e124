package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A follower with a heap of 256 MB, under each load that could fill it.
 */
@Tag("long")
@EnabledIf("isBoot3")
class ForwardingMemoryTests {

	private static final String QUICK = "-XX:TieredStopAtLevel=1";

	private final List<Socket> clients = new ArrayList<>();

	// In Spring MVC an upload has a thread, and the probe needs one of the 200 too.
	@ParameterizedTest
	@CsvSource({ "SERVLET, 700, 190", "REACTIVE, 300, 1000" })
	void itGoesOnServing(WebApplicationType type, int readers, int uploads) throws Exception {
		try (LoadedReplica owner = LoadedReplica.start(WebApplicationType.REACTIVE, null, QUICK,
				"-XX:MaxDirectMemorySize=3g"); LoadedReplica front = LoadedReplica.start(type, owner, QUICK)) {
			for (int i = 0; i < readers; i++) {
				assertThat(status(open(front, "GET /export/t", 0, 0))).as("slow reader %d", i).isEqualTo("200");
			}
			assertServes(front);
			assertThat(this.clients.get(0).getInputStream().readNBytes(20_000_000)).hasSize(20_000_000);
			leave();

			for (int i = 0; i < uploads; i++) {
				open(front, "POST /uploads", 1_000_000, 900_000);
			}
			assertServes(front);
			leave();

			// What 1,500 a second come to in the usual wait.
			for (int i = 0; i < 7500; i++) {
				int length = (i % 10 == 0) ? 100_000 : 100;
				open(front, "POST /orders/dead", length, length);
				if (i % 250 == 0) {
					assertServes(front);
				}
			}
			assertThat(status(this.clients.get(7499))).as("the last to be held").isEqualTo("503");
			assertServes(front);
		}
	}

	/** The replicas name its classes. */
	static boolean isBoot3() {
		return SpringBootVersion.getVersion().startsWith("3.");
	}

	private Socket open(LoadedReplica replica, String request, int length, int sent) throws IOException {
		Socket socket = new Socket();
		this.clients.add(socket);
		socket.setReceiveBufferSize(4096);
		socket.setSoTimeout(60_000);
		socket.connect(new InetSocketAddress(replica.address().getHost(), replica.address().getPort()));
		socket.getOutputStream()
			.write((request + " HTTP/1.1\r\nHost: shop\r\nContent-Type: application/octet-stream\r\nContent-Length: "
					+ length + "\r\n\r\n")
				.getBytes(StandardCharsets.US_ASCII));
		socket.getOutputStream().write(new byte[sent]);
		return socket;
	}

	private static String status(Socket client) throws IOException {
		return new String(client.getInputStream().readNBytes(12), StandardCharsets.US_ASCII).replace("HTTP/1.1 ", "");
	}

	private static void assertServes(LoadedReplica front) throws IOException {
		assertThat(status(front, "GET", "/actuator/health")).isEqualTo(200);
		assertThat(status(front, "POST", "/orders/t")).isEqualTo(200);
	}

	private static int status(LoadedReplica front, String method, String path) throws IOException {
		HttpURLConnection connection = (HttpURLConnection) front.address()
			.resolve(path)
			.toURL()
			.openConnection(Proxy.NO_PROXY);
		connection.setRequestMethod(method);
		connection.setRequestProperty("Accept", "*/*");
		connection.setReadTimeout(60_000);
		return connection.getResponseCode();
	}

	@AfterEach
	void leave() throws IOException {
		for (Socket client : this.clients) {
			client.close();
		}
		this.clients.clear();
	}

}
