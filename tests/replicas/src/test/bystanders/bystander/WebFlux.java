package bystander;

import java.util.stream.Stream;

import org.springframework.http.codec.ClientCodecConfigurer;
import org.springframework.http.codec.CodecConfigurer;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.stereotype.Component;

/**
 * The codecs of the server and of a client.
 */
@Component
record WebFlux(ServerCodecConfigurer server) implements Bystander.Witness {

	@Override
	public Stream<String> facts() {
		return Stream.of("server " + describe(this.server), "client " + describe(ClientCodecConfigurer.create()));
	}

	private static String describe(CodecConfigurer codecs) {
		return "reads " + codecs.getReaders().stream().map((each) -> each.getReadableMediaTypes()).toList()
				+ " and writes " + codecs.getWriters().stream().map((each) -> each.getWritableMediaTypes()).toList();
	}

}
