package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;

import io.leaderelection.forwarding.ForwardingMonitor.Outcome;
import io.leaderelection.forwarding.http.Headers;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import org.jspecify.annotations.Nullable;

import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/**
 * Gives what is read of a body to a {@link Recording}.
 */
final class RecordedServletRequest extends HttpServletRequestWrapper {

	private final HttpServletRequest request;

	private final Recording body;

	private @Nullable ServletInputStream stream;

	private @Nullable BufferedReader reader;

	RecordedServletRequest(HttpServletRequest request, Recording body) {
		super(request);
		this.request = request;
		this.body = body;
	}

	static Headers headersOf(HttpServletRequest request) {
		Headers headers = new Headers();
		for (String name : Collections.list(request.getHeaderNames())) {
			// Tomcat lists a name once for each way in which the client has spelled it.
			if (headers.first(name) == null) {
				request.getHeaders(name).asIterator().forEachRemaining((value) -> headers.add(name, value));
			}
		}
		return headers;
	}

	static ClientView originOf(HttpServletRequest request) {
		return new ClientView(request.getProtocol(), request.getScheme(), request.isSecure(), request.getServerName(),
				request.getServerPort(), "", Objects.toString(request.getRemoteAddr(), ""),
				Objects.toString(request.getRemoteHost(), ""), request.getRemotePort());
	}

	@Override
	public ServletInputStream getInputStream() throws IOException {
		if (this.stream == null) {
			this.stream = new Copying(super.getInputStream(), this.body);
		}
		return this.stream;
	}

	@Override
	public BufferedReader getReader() throws IOException {
		if (this.reader == null) {
			this.reader = new BufferedReader(new InputStreamReader(getInputStream(), encoding()));
		}
		return this.reader;
	}

	private String encoding() {
		return Objects.requireNonNullElse(getCharacterEncoding(), StandardCharsets.ISO_8859_1.name());
	}

	/** Reads the rest of the request. */
	KeptRequest keep() {
		try {
			readBody();
		}
		catch (IOException | ServletException | IllegalArgumentException | IllegalStateException ex) {
			// The client has gone, or has sent what the container cannot parse.
			this.body.drop(Outcome.UNSUITABLE);
		}
		// The owner's filter for forwarded headers will do again what this one's has
		// done.
		HttpServletRequest raw = this.request;
		while (raw instanceof HttpServletRequestWrapper wrapper) {
			raw = (HttpServletRequest) wrapper.getRequest();
		}
		String query = raw.getQueryString();
		return new KeptRequest(raw.getMethod(), raw.getRequestURI() + ((query != null) ? "?" + query : ""),
				raw.getContextPath() + ((raw.getPathInfo() != null) ? raw.getServletPath() : "") + "/", headersOf(raw),
				originOf(raw), originOf(this), this.body);
	}

	private void readBody() throws IOException, ServletException {
		boolean announced = getContentLengthLong() > 0 || getHeader("Transfer-Encoding") != null
				|| getProtocol().startsWith("HTTP/2");
		if (!announced) {
			return;
		}
		getInputStream();
		if (this.stream != null && !this.stream.isFinished()) {
			drain(this.stream);
		}
		// The container parses these two itself, from a stream that no wrapper sees.
		if (this.body.size() == 0 && this.body.obstacle() == null && getContentType() != null) {
			String type = getContentType().strip();
			if (StringUtils.startsWithIgnoreCase(type, MediaType.APPLICATION_FORM_URLENCODED_VALUE)) {
				writeForm(Charset.forName(encoding()));
				return;
			}
			if (StringUtils.startsWithIgnoreCase(type, "multipart/")) {
				writeParts(String.valueOf(MediaType.parseMediaType(type).getParameter("boundary")).replace("\"", ""),
						Charset.forName(encoding()));
				return;
			}
		}
		if (this.body.size() < getContentLengthLong()) {
			this.body.drop(Outcome.UNSUITABLE);
		}
	}

	private void drain(ServletInputStream copying) throws IOException {
		byte[] buffer = new byte[4096];
		int count = 0;
		while (count >= 0 && this.body.obstacle() == null) {
			count = copying.read(buffer);
		}
	}

	// Of the values of a name, those of the query come first.
	private void writeForm(Charset charset) {
		List<String> inQuery = Stream.of(StringUtils.delimitedListToStringArray(getQueryString(), "&"))
			.map((pair) -> URLDecoder.decode(pair.split("=", 2)[0], StandardCharsets.UTF_8))
			.toList();
		StringJoiner form = new StringJoiner("&");
		getParameterMap().forEach((name, values) -> Stream.of(values)
			.skip(Collections.frequency(inQuery, name))
			.forEach((value) -> form.add(URLEncoder.encode(name, charset) + "=" + URLEncoder.encode(value, charset))));
		this.body.add(charset.encode(form.toString()));
	}

	private void writeParts(String boundary, Charset charset) throws IOException, ServletException {
		byte[] buffer = new byte[4096];
		for (Part part : getParts()) {
			StringBuilder head = new StringBuilder("--" + boundary + "\r\n");
			part.getHeaderNames()
				.forEach((name) -> part.getHeaders(name).forEach((value) -> head.append(name + ": " + value + "\r\n")));
			this.body.add(charset.encode(head + "\r\n"));
			try (InputStream content = part.getInputStream()) {
				for (int count = 0; count >= 0 && this.body.obstacle() == null; count = content.read(buffer)) {
					this.body.add(ByteBuffer.wrap(buffer, 0, count));
				}
			}
			this.body.add(charset.encode("\r\n"));
		}
		this.body.add(charset.encode("--" + boundary + "--\r\n"));
	}

	private static final class Copying extends ServletInputStream {

		private final ServletInputStream source;

		private final Recording copy;

		Copying(ServletInputStream source, Recording copy) {
			this.source = source;
			this.copy = copy;
		}

		@Override
		public int read() throws IOException {
			int next = this.source.read();
			if (next >= 0) {
				this.copy.add(ByteBuffer.wrap(new byte[] { (byte) next }));
			}
			return next;
		}

		@Override
		public int read(byte[] target, int offset, int length) throws IOException {
			int count = this.source.read(target, offset, length);
			if (count > 0) {
				this.copy.add(ByteBuffer.wrap(target, offset, count));
			}
			return count;
		}

		@Override
		public boolean isFinished() {
			return this.source.isFinished();
		}

		@Override
		public boolean isReady() {
			return this.source.isReady();
		}

		@Override
		public void setReadListener(ReadListener listener) {
			this.source.setReadListener(listener);
		}

	}

}
