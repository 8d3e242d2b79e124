package io.leaderelection.forwarding;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

import io.leaderelection.forwarding.KeptRequest.Origin;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import org.jspecify.annotations.Nullable;

import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.util.ContentCachingRequestWrapper;

/**
 * Remembers what is read of a body, since the key may be in it.
 */
final class RecordedServletRequest extends HttpServletRequestWrapper {

	private final HttpServletRequest request;

	private final int limit;

	/** Asked only for the body. Asked for a parameter, it would add the query to that. */
	private final ContentCachingRequestWrapper cache;

	RecordedServletRequest(HttpServletRequest request, int limit) {
		super(request);
		this.request = request;
		this.limit = limit;
		this.cache = new ContentCachingRequestWrapper(request, limit + 1);
	}

	@Override
	public ServletInputStream getInputStream() throws IOException {
		return this.cache.getInputStream();
	}

	@Override
	public BufferedReader getReader() throws IOException {
		return this.cache.getReader();
	}

	/** Reads the rest of the request. Empty if it cannot be passed on whole. */
	Optional<KeptRequest> keep() {
		Map<String, List<String>> headers = Headers.none();
		Collections.list(getHeaderNames()).forEach((name) -> headers.put(name, Collections.list(getHeaders(name))));
		// A filter for forwarded headers hides the prefix, and puts it in the path.
		HttpServletRequest raw = this.request;
		while (raw instanceof HttpServletRequestWrapper wrapper) {
			raw = (HttpServletRequest) wrapper.getRequest();
		}
		Origin origin = new Origin(getScheme(), getServerName(), getServerPort(), getRemoteAddr(),
				raw.getHeader(Headers.PREFIX));
		try {
			byte[] body = (getContentLengthLong() <= this.limit) ? body() : null;
			return (body != null && body.length <= this.limit)
					? KeptRequest.of(raw.getMethod(), raw.getRequestURI(), raw.getQueryString(), headers, origin, body)
					: Optional.empty();
		}
		catch (IOException | ServletException | IllegalArgumentException | IllegalStateException ex) {
			// The client has gone, or has sent what the container cannot parse.
			return Optional.empty();
		}
	}

	private byte @Nullable [] body() throws IOException, ServletException {
		ServletInputStream rest = getInputStream();
		if (!rest.isFinished()) {
			rest.readNBytes(this.limit + 1);
		}
		byte[] body = this.cache.getContentAsByteArray();
		boolean announced = getContentLengthLong() > 0 || getHeader("Transfer-Encoding") != null
				|| getProtocol().startsWith("HTTP/2");
		// The container parses these two itself, from a stream that no wrapper sees.
		if (body.length == 0 && announced && getContentType() != null) {
			MediaType type = MediaType.parseMediaType(getContentType());
			Charset charset = Charset.forName(this.cache.getCharacterEncoding());
			if (MediaType.APPLICATION_FORM_URLENCODED.includes(type)) {
				return form(charset);
			}
			if (type.getType().equals("multipart")) {
				return parts(String.valueOf(type.getParameter("boundary")).replace("\"", ""), charset);
			}
		}
		return (body.length >= getContentLengthLong()) ? body : null;
	}

	// Of the values of a name, those of the query come first.
	private byte[] form(Charset charset) {
		List<String> inQuery = Stream.of(StringUtils.delimitedListToStringArray(getQueryString(), "&"))
			.map((pair) -> URLDecoder.decode(pair.split("=", 2)[0], StandardCharsets.UTF_8))
			.toList();
		StringJoiner form = new StringJoiner("&");
		getParameterMap().forEach((name, values) -> Stream.of(values)
			.skip(Collections.frequency(inQuery, name))
			.forEach((value) -> form.add(URLEncoder.encode(name, charset) + "=" + URLEncoder.encode(value, charset))));
		return form.toString().getBytes(StandardCharsets.US_ASCII);
	}

	private byte @Nullable [] parts(String boundary, Charset charset) throws IOException, ServletException {
		if (getParts().stream().mapToLong(Part::getSize).sum() > this.limit) {
			return null;
		}
		ByteArrayOutputStream body = new ByteArrayOutputStream();
		for (Part part : getParts()) {
			StringBuilder head = new StringBuilder("--" + boundary + "\r\n");
			part.getHeaderNames()
				.forEach((name) -> part.getHeaders(name).forEach((value) -> head.append(name + ": " + value + "\r\n")));
			body.write((head + "\r\n").getBytes(charset));
			try (InputStream content = part.getInputStream()) {
				content.transferTo(body);
			}
			body.write("\r\n".getBytes(charset));
		}
		body.write(("--" + boundary + "--\r\n").getBytes(charset));
		return body.toByteArray();
	}

}
