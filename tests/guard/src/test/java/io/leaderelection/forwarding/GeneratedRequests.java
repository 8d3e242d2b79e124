package io.leaderelection.forwarding;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;

import javax.net.SocketFactory;

import org.springframework.http.HttpHeaders;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Sends seeded requests, byte by byte the same, to the owner and to a follower. What the
 * handler saw is in the answer, so equal answers show both.
 */
record GeneratedRequests(SocketFactory sockets, String base) {

	static final String INGRESS = "127.0.0.2";

	private static final String REJECTED = "rejected";

	private static final int SEEDS = Integer.getInteger("forwarding.seeds", 100);

	private static final List<String> OF_AN_INGRESS = List.of("X-Forwarded-For: 203.0.113.7",
			"X-Forwarded-For: 198.51.100.1, 10.1.1.1", "x-forwarded-proto: https", "X-Forwarded-Proto: http",
			"X-Forwarded-Host: shop.example", "X-Forwarded-Host: other.example:8443", "X-Forwarded-Port: 9443",
			"X-Forwarded-Prefix: /api", "X-Forwarded-Ssl: on", "X-Real-IP: 203.0.113.7",
			"Forwarded: for=\"[2001:db8::7]:4711\";proto=https;host=front.example");

	private static final List<String> OTHERS = List.of("Cookie: a=1; b=\"two\"", "Cookie: c=3", "X-Empty:", "x-many: 1",
			"X-Many: 2, 3", "Accept-Language: de", "TE: trailers", "Keep-Alive: timeout=5",
			"Proxy-Authorization: Basic eDp5", "Connection: X-Hop\r\nX-Hop: 1",
			"Connection: Upgrade\r\nUpgrade: TLS/1.2", "Origin: https://shop.example",
			"Leader-Election-Forwarded: copied");

	void compare(Server owner, Server front) throws IOException {
		long before = front.count("forwarded");
		for (int seed = 0; seed < SEEDS; seed++) {
			Random random = new Random(seed);
			InetAddress client = from(pick(random, INGRESS, INGRESS, "127.0.0.3"));
			String request = request(random);
			int runs = owner.bean(Mirror.class).runs().get();
			String direct = send(request, client, owner);
			int runsIfDirect = owner.bean(Mirror.class).runs().get() - runs;
			String shown = "seed " + seed + ": " + request.substring(0, request.indexOf("\r\n\r\n"));
			String forwarded = send(request, client, front);
			if (direct.contains("Location: //")) {
				// The client's own scheme means the same as none.
				forwarded = forwarded.replaceFirst("Location: https?://", "Location: //");
			}
			assertThat(forwarded).as(shown).isEqualTo(direct).doesNotContain("leader-election");
			assertThat(owner.bean(Mirror.class).runs()).as(shown).hasValue(runs + 2 * runsIfDirect);
		}
		assertThat(front.bean(Mirror.class).runs()).hasValue(0);
		assertThat(front.count("forwarded") - before).as("those that the server accepts").isGreaterThan(SEEDS / 2);
	}

	/** Not every system has more than one address on loopback. */
	private static InetAddress from(String address) throws IOException {
		try (ServerSocket probe = new ServerSocket(0, 0, InetAddress.getByName(address))) {
			return probe.getInetAddress();
		}
		catch (IOException ex) {
			return InetAddress.getByName("127.0.0.1");
		}
	}

	private String request(Random random) {
		String method = pick(random, "GET", "GET", "HEAD", "POST", "POST", "PUT", "PATCH", "DELETE");
		String target = this.base + "/mirror/"
				+ pick(random, "", "redirect", "a%20b/%C3%A9", "a;v=1/b", "%7Ex+y:z@", "a//b", "a/./b", "a,b=c'd")
				+ pick(random, "", "", "?", "?q", "?a=1&a=2&b=", "?q=%26%2B+", "?t=a|b", "?j={}[]", "?u=http://x/?y",
						"?n=%E9");
		List<String> lines = new ArrayList<>(List.of(
				"Host: " + pick(random, "a.shop.example", "B.Shop.Example:8080", "[2001:db8::1]:81", "10.0.0.9:80",
						"under_score"),
				"Authorization: Basic " + HttpHeaders.encodeBasicAuth("ann", Server.PASSWORD, null)));
		OF_AN_INGRESS.stream().filter((line) -> random.nextInt(5) == 0).forEach(lines::add);
		OTHERS.stream().filter((line) -> random.nextInt(5) == 0).forEach(lines::add);
		if (random.nextBoolean()) {
			lines.add("X-Bytes: <" + text(random, random.nextInt(40), ' ').replace('\177', '\t') + ">");
		}
		String body = "";
		if (method.startsWith("P") || random.nextInt(6) == 0) {
			body = text(random, random.nextInt(Integer.parseInt(pick(random, "1", "100", "40000"))), 0);
			lines.add("Content-Type: " + pick(random, "application/octet-stream", "text/plain; charset=UTF-16"));
			boolean chunked = random.nextBoolean();
			lines.add(chunked ? "Transfer-Encoding: chunked" : "Content-Length: " + body.length());
			if (chunked) {
				body = (body.isEmpty() ? "" : Integer.toHexString(body.length()) + "\r\n" + body + "\r\n")
						+ "0\r\n\r\n";
			}
			if (random.nextInt(5) == 0) {
				lines.add("Expect: 100-continue");
			}
		}
		Collections.shuffle(lines, random);
		return method + " " + target + " HTTP/1.1\r\n" + String.join("\r\n", lines) + "\r\n\r\n" + body;
	}

	private static String text(Random random, int length, int lowest) {
		return random.ints(length, lowest, 256).mapToObj(Character::toString).collect(Collectors.joining());
	}

	private static String pick(Random random, String... choices) {
		return choices[random.nextInt(choices.length)];
	}

	/** The answer, without what belongs to its connection or its moment. */
	private String send(String request, InetAddress client, Server server) throws IOException {
		try (Socket socket = this.sockets.createSocket(server.address.getHost(), server.address.getPort(), client, 0)) {
			socket.setSoTimeout(30_000);
			socket.setTcpNoDelay(true);
			socket.getOutputStream().write(request.getBytes(StandardCharsets.ISO_8859_1));
			InputStream in = socket.getInputStream();
			List<String> head = head(in);
			while (head.get(0).startsWith("HTTP/1.1 100")) {
				head = head(in);
			}
			if (head.get(0).startsWith("HTTP/1.1 400")) {
				return REJECTED;
			}
			String body = request.startsWith("HEAD") ? "" : body(in, head);
			return (head.stream()
				.filter((line) -> !line.matches("(?i)(date|connection|keep-alive|transfer-encoding|content-length):.*"))
				.sorted()
				.collect(Collectors.joining("\n")) + "\n\n" + body)
				.replaceAll("(JSESSIONID=|\"timestamp\":\"|\"requestId\":\")[^;\"]+", "$1")
				.replaceAll("(?m)^(Set-Cookie: JSESSIONID.*); Secure(.*)$", "$1$2; Secure");
		}
		catch (SocketException ex) {
			// A server that rejects a head may hang up on the body.
			return REJECTED;
		}
	}

	private static List<String> head(InputStream in) throws IOException {
		List<String> lines = new ArrayList<>();
		for (String line = line(in); !line.isEmpty(); line = line(in)) {
			lines.add(line);
		}
		return lines;
	}

	private static String body(InputStream in, List<String> head) throws IOException {
		ByteArrayOutputStream body = new ByteArrayOutputStream();
		for (String line : head.stream().map((each) -> each.toLowerCase(Locale.ROOT)).toList()) {
			if (line.startsWith("content-length:")) {
				body.write(in.readNBytes(Integer.parseInt(line.substring(15).strip())));
			}
			else if (line.equals("transfer-encoding: chunked")) {
				for (int size = Integer.parseInt(line(in), 16); size > 0; size = Integer.parseInt(line(in), 16)) {
					body.write(in.readNBytes(size));
					line(in);
				}
			}
		}
		return body.toString(StandardCharsets.ISO_8859_1);
	}

	private static String line(InputStream in) throws IOException {
		StringBuilder line = new StringBuilder();
		for (int next = in.read(); next != '\n' && next >= 0; next = in.read()) {
			line.append((char) next);
		}
		return line.toString().trim();
	}

}
