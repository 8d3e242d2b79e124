package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpHeaders;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class StalledConnectionTests {

	/**
	 * Under load, a follower's next message can arrive before the owner has finished with
	 * the last. Two in one write make that certain.
	 */
	@Test
	void anOwnerReadsOnAfterAMessageThatWasQueuedAndAnsweredAtOnce() throws IOException {
		try (Server owner = new Server(WebApplicationType.REACTIVE, Server.CatchAll.class);
				Socket socket = new Socket(owner.address.getHost(), owner.address.getPort())) {
			owner.lead();
			socket.setSoTimeout(20_000);
			Iterator<String> statuses = new BufferedReader(
					new InputStreamReader(socket.getInputStream(), StandardCharsets.US_ASCII))
				.lines()
				.filter((line) -> line.startsWith("HTTP/"))
				.iterator();
			// Spring Security checks a password on another thread.
			String slow = "GET /status/202 HTTP/1.1\r\nHost: shop\r\nAuthorization: Basic %s\r\n\r\n"
				.formatted(HttpHeaders.encodeBasicAuth("ann", Server.PASSWORD, null));
			String quick = "OPTIONS / HTTP/1.1\r\nHost: shop\r\n%s: %s\r\n\r\n".formatted(Marks.SEAL,
					new Secret(owner.asOwner().secret()).seal(List.of(Marks.HELLO, "nonce")));

			socket.getOutputStream().write((slow + quick).getBytes(StandardCharsets.US_ASCII));
			assertThat(statuses.next()).contains("202");
			assertThat(statuses.next()).contains("204");

			socket.getOutputStream().write(slow.getBytes(StandardCharsets.US_ASCII));
			assertThat(statuses.next()).contains("202");
		}
	}

}
