package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Locale;

import io.leaderelection.forwarding.http.Headers;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import jakarta.servlet.http.HttpSession;
import org.jspecify.annotations.Nullable;

/**
 * A forwarded request, as the first replica's server saw it.
 */
final class RestoredServletRequest extends HttpServletRequestWrapper {

	private static final String SET_COOKIE = "Set-Cookie";

	private final HttpServletResponse response;

	private final ClientView origin;

	private final Headers headers;

	RestoredServletRequest(HttpServletRequest received, HttpServletResponse response, ClientView origin,
			Headers headers) {
		super(received);
		this.response = response;
		this.origin = origin;
		this.headers = headers;
	}

	/** The container would give a redirect without a scheme that of the hop. */
	HttpServletResponse response() {
		return new HttpServletResponseWrapper(this.response) {

			@Override
			public void sendRedirect(String location) throws IOException {
				boolean misled = !getScheme().equals(getRequest().getScheme());
				super.sendRedirect((misled && location.startsWith("//")) ? getScheme() + ":" + location : location);
			}

		};
	}

	@Override
	public @Nullable String getHeader(String name) {
		return this.headers.first(name);
	}

	@Override
	public Enumeration<String> getHeaders(String name) {
		return Collections.enumeration(this.headers.all(name));
	}

	@Override
	public Enumeration<String> getHeaderNames() {
		return Collections.enumeration(this.headers.names());
	}

	@Override
	public int getIntHeader(String name) {
		String value = getHeader(name);
		return (value != null) ? Integer.parseInt(value) : -1;
	}

	@Override
	public int getContentLength() {
		return (getHeader("Content-Length") != null) ? super.getContentLength() : -1;
	}

	@Override
	public long getContentLengthLong() {
		return (getHeader("Content-Length") != null) ? super.getContentLengthLong() : -1;
	}

	@Override
	public String getProtocol() {
		return this.origin.protocol();
	}

	@Override
	public String getScheme() {
		return this.origin.scheme();
	}

	@Override
	public boolean isSecure() {
		return this.origin.secure();
	}

	@Override
	public String getServerName() {
		return this.origin.host();
	}

	@Override
	public int getServerPort() {
		return this.origin.portOrUsual();
	}

	@Override
	public StringBuffer getRequestURL() {
		return new StringBuffer(this.origin.root() + getRequestURI());
	}

	@Override
	public String getRemoteAddr() {
		return this.origin.client();
	}

	@Override
	public String getRemoteHost() {
		return this.origin.clientName();
	}

	@Override
	public int getRemotePort() {
		return this.origin.clientPort();
	}

	@Override
	public @Nullable HttpSession getSession() {
		return getSession(true);
	}

	@Override
	public @Nullable HttpSession getSession(boolean create) {
		HttpSession session = super.getSession(create);
		if (create && session != null) {
			secureCookie(session.getId());
		}
		return session;
	}

	@Override
	public String changeSessionId() {
		String id = super.changeSessionId();
		secureCookie(id);
		return id;
	}

	// The container goes by its own connection, which may have no TLS.
	private void secureCookie(String session) {
		if (!isSecure() || super.isSecure()) {
			return;
		}
		List<String> cookies = List.copyOf(this.response.getHeaders(SET_COOKIE));
		for (int i = 0; i < cookies.size(); i++) {
			String cookie = cookies.get(i);
			boolean lacks = cookie.contains("=" + session) && !cookie.toLowerCase(Locale.ROOT).contains("; secure");
			String secured = lacks ? cookie + "; Secure" : cookie;
			if (i == 0) {
				this.response.setHeader(SET_COOKIE, secured);
			}
			else {
				this.response.addHeader(SET_COOKIE, secured);
			}
		}
	}

}
