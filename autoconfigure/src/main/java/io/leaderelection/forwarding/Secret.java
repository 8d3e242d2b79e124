package io.leaderelection.forwarding;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

import org.jspecify.annotations.Nullable;

/**
 * An owner's secret, which the replicas read in its Lease. It seals lists of fields, so
 * that nobody else can make or change one. It does not hide them.
 */
final class Secret {

	private static final String ALGORITHM = "HmacSHA256";

	private static final int TAG_BYTES = 16;

	private final String text;

	private final Mac mac;

	Secret(String text) {
		this.text = text;
		try {
			this.mac = Mac.getInstance(ALGORITHM);
			this.mac.init(new SecretKeySpec(text.getBytes(StandardCharsets.UTF_8), ALGORITHM));
		}
		catch (GeneralSecurityException ex) {
			throw new IllegalStateException(ex);
		}
	}

	boolean is(String other) {
		return this.text.equals(other);
	}

	/** Gives text that fits in a header. */
	String seal(List<String> fields) {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
		try (DataOutputStream out = new DataOutputStream(bytes)) {
			for (String field : fields) {
				out.writeUTF(field);
			}
			out.write(tag(bytes.toByteArray(), bytes.size()));
		}
		catch (IOException ex) {
			throw new IllegalArgumentException("A field is too long to be sealed", ex);
		}
		return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
	}

	/** The fields, or none unless this secret has sealed them. */
	List<String> open(@Nullable String seal) {
		try {
			byte[] bytes = Base64.getUrlDecoder().decode((seal != null) ? seal : "");
			int length = bytes.length - TAG_BYTES;
			if (length <= 0
					|| !MessageDigest.isEqual(tag(bytes, length), Arrays.copyOfRange(bytes, length, bytes.length))) {
				return List.of();
			}
			DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes, 0, length));
			List<String> fields = new ArrayList<>();
			while (in.available() > 0) {
				fields.add(in.readUTF());
			}
			return fields;
		}
		catch (IOException | IllegalArgumentException ex) {
			return List.of();
		}
	}

	private synchronized byte[] tag(byte[] bytes, int length) {
		this.mac.update(bytes, 0, length);
		return Arrays.copyOf(this.mac.doFinal(), TAG_BYTES);
	}

}
