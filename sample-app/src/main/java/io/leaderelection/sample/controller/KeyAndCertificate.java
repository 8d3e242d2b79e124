package io.leaderelection.sample.controller;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/**
 * An authority's or a server's, and their form in a Secret.
 */
record KeyAndCertificate(PrivateKey key, X509Certificate certificate) {

	private static final X500Name AUTHORITY = new X500Name("CN=sample-authority");

	private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

	private static final Duration AUTHORITY_LIFE = Duration.ofDays(3650);

	static KeyAndCertificate newAuthority() {
		try {
			KeyPair keys = newKeys();
			return sign(keys, describe(AUTHORITY, keys, AUTHORITY_LIFE).addExtension(Extension.basicConstraints, true,
					new BasicConstraints(0)), keys.getPrivate());
		}
		catch (GeneralSecurityException | IOException | OperatorCreationException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/** Makes a server's, with this as its authority. */
	KeyAndCertificate issue(Set<String> hosts, Duration life)
			throws GeneralSecurityException, IOException, OperatorCreationException {
		KeyPair keys = newKeys();
		GeneralNames names = new GeneralNames(
				hosts.stream().map((host) -> new GeneralName(GeneralName.dNSName, host)).toArray(GeneralName[]::new));
		return sign(keys, describe(new X500Name("CN=sample-webhook"), keys, life)
			.addExtension(Extension.subjectAlternativeName, false, names), this.key);
	}

	private static KeyPair newKeys() throws GeneralSecurityException {
		KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
		generator.initialize(256);
		return generator.generateKeyPair();
	}

	private static X509v3CertificateBuilder describe(X500Name subject, KeyPair keys, Duration life) {
		Instant now = Instant.now();
		return new JcaX509v3CertificateBuilder(AUTHORITY, new BigInteger(63, new SecureRandom()),
				Date.from(now.minus(CLOCK_SKEW)), Date.from(now.plus(life)), subject, keys.getPublic());
	}

	private static KeyAndCertificate sign(KeyPair keys, X509v3CertificateBuilder certificate, PrivateKey signer)
			throws GeneralSecurityException, OperatorCreationException {
		return new KeyAndCertificate(keys.getPrivate(), new JcaX509CertificateConverter()
			.getCertificate(certificate.build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer))));
	}

	/** Reads the entries NAME.key and NAME.crt of a Secret's data. */
	static Optional<KeyAndCertificate> read(Map<String, String> data, String name) {
		String key = data.get(name + ".key");
		String certificate = data.get(name + ".crt");
		return (key == null || certificate == null) ? Optional.empty()
				: Optional.of(new KeyAndCertificate(Objects.requireNonNull(decode(key).getPrivateKey()),
						decode(certificate).getCertificates().get(0)));
	}

	Map<String, String> toData(String name) throws GeneralSecurityException {
		return Map.of(name + ".key", encode("PRIVATE KEY", this.key.getEncoded()), name + ".crt",
				encode("CERTIFICATE", this.certificate.getEncoded()));
	}

	private static PemContent decode(String entry) {
		return PemContent.of(new String(Base64.getDecoder().decode(entry), StandardCharsets.US_ASCII));
	}

	private static String encode(String type, byte[] content) {
		String pem = "-----BEGIN " + type + "-----\n"
				+ Base64.getMimeEncoder(64, new byte[] { '\n' }).encodeToString(content) + "\n-----END " + type
				+ "-----\n";
		return Base64.getEncoder().encodeToString(pem.getBytes(StandardCharsets.US_ASCII));
	}

	Instant issuedAt() {
		return this.certificate.getNotBefore().toInstant().plus(CLOCK_SKEW);
	}

	Set<String> hosts() throws GeneralSecurityException {
		Collection<List<?>> names = Objects.requireNonNullElse(this.certificate.getSubjectAlternativeNames(),
				List.of());
		return names.stream().map((name) -> name.get(1).toString()).collect(Collectors.toSet());
	}

	SslBundle toBundle() {
		return SslBundle.of(new PemSslStoreBundle(PemSslStore.of(List.of(this.certificate), this.key), null));
	}

	/** Leaves out the key. */
	@Override
	public String toString() {
		return "the certificate " + this.certificate.getSerialNumber().toString(16);
	}

}
