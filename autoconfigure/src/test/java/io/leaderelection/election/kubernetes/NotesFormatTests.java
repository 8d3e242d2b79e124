package io.leaderelection.election.kubernetes;

import java.util.Map;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class NotesFormatTests {

	private static final String KEY = "leaderelection.io/notes";

	private final NotesFormat format = new NotesFormat();

	private final ObjectNode annotations = new ObjectMapper().createObjectNode();

	/** Later releases must go on reading this text. */
	@Test
	void notesAreOneObjectOfStrings() {
		Map<String, String> notes = Map.of("job/b", "x=1", "job/\"é", "");
		this.format.encode(notes, this.annotations);
		assertThat(this.annotations.path(KEY).asText()).isEqualTo("{\"job/\\\"é\":\"\",\"job/b\":\"x=1\"}");
		assertThat(this.format.decode(this.annotations)).isEqualTo(notes);
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "{", "[1]", "null", "7" })
	void anUnreadableAnnotationStaysUntilThereAreNotes(String text) {
		this.annotations.put(KEY, text);
		assertThat(this.format.decode(this.annotations)).isEmpty();
		this.format.encode(Map.of(), this.annotations);
		assertThat(this.annotations.path(KEY).textValue()).isEqualTo(text);
		this.format.encode(Map.of("a", "1"), this.annotations);
		assertThat(this.format.decode(this.annotations)).containsOnlyKeys("a");
	}

	@Test
	void notesGetOnlyTheRoomThatIsLeft() {
		String filler = "é".repeat((256 * 1024 - KEY.length() - "{'a':'1'}".length() - "ab".length()) / 2);
		this.annotations.put("ab", filler);
		this.format.encode(Map.of("a", "1"), this.annotations);
		this.format.encode(Map.of("a", "12"), this.annotations);
		assertThat(this.format.decode(this.annotations)).isEqualTo(Map.of("a", "1"));
		this.annotations.put("ab", filler + "x");
		this.format.encode(Map.of("a", "1"), this.annotations);
		assertThat(this.annotations.has(KEY)).isFalse();
	}

}
