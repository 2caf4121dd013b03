package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON is checked, unescaped and escaped as bytes. Jackson and the JDK judge that. */
class JsonBytesTest extends TableFixture {
  private static final List<String> VALUES =
      List.of(
          "{\"a\":[1,-0.5e+3,true,null,{}],\"b\":{\"c\":\"d\\n\\u00e9\"},\"e\":[[]]}",
          "{ \"a\" : [ 10 , false ] , \"\u00c3\u00a9\" : \"\u00e2\u0082\u00ac\u00f0\u009f\u0098\u0080\" }",
          "[0.25,\"\\\"\\\\\"]",
          "-12345678901234567890");

  private static final String DAMAGE = "{}[]\",:\\ \t0-+.eEutfn\u0000\u0080\u00c0\u00ed";

  private final Random random = new Random(16);

  private static boolean isOneValue(String line) {
    try (JsonParser parser =
        JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build()
            .createParser(line.getBytes(ISO_8859_1))) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  void aDamagedLineIsTakenOnlyIfJacksonTakesIt() throws IOException {
    List<String> lines = new ArrayList<>(VALUES);
    while (lines.size() < 20_000) {
      StringBuilder line = new StringBuilder(VALUES.get(random.nextInt(VALUES.size())));
      int at = random.nextInt(line.length());
      line.replace(
          at,
          at + random.nextInt(2),
          random.nextInt(4) == 0 ? "" : "" + DAMAGE.charAt(random.nextInt(DAMAGE.length())));
      lines.add(line.toString());
    }
    ReadOptions lenient = ReadOptions.defaults().rejects(folder.path("bad.txt")).maxRejects("100%");

    String kept = saved(table("in.jsonl", String.join("\n", lines) + "\n", lenient), ".jsonl");

    assertThat(List.of(kept.split("\n", -1)).subList(0, (int) kept.lines().count()))
        .isEqualTo(lines.stream().filter(JsonBytesTest::isOneValue).toList())
        .hasSizeBetween(2000, 18_000);
  }

  @Test
  void everyCharacterSurvivesWithAndWithoutItsEscape() throws IOException {
    int[] limits = {0x80, 0x80, 0x800, 0xD800, 0x110000};
    List<String> texts = new ArrayList<>();
    StringWriter escaped = new StringWriter();
    try (JsonGenerator json =
        new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .rootValueSeparator("\n")
            .build()
            .createGenerator(escaped)) {
      while (texts.size() < 3000) {
        StringBuilder text = new StringBuilder();
        random
            .ints(random.nextInt(20), 0, limits.length)
            .map(kind -> random.nextInt(limits[kind]))
            .filter(point -> Character.getType(point) != Character.SURROGATE)
            .forEach(text::appendCodePoint);
        texts.add(text.toString());
        json.writeStartObject();
        json.writeStringField("v", text.toString());
        json.writeEndObject();
      }
    }

    table("in.jsonl", escaped.toString()).write().parquet(folder.path("out.parquet"));
    open("out.parquet").write().jsonl(folder.path("out.jsonl"));

    assertThat(open("out.parquet").rows().map(row -> row.getString("v")).collect())
        .isEqualTo(texts);
    List<String> read = new ArrayList<>();
    try (JsonParser json = new JsonFactory().createParser(new File(folder.path("out.jsonl")))) {
      while (json.nextToken() != null) {
        if (json.currentToken() == JsonToken.VALUE_STRING) {
          read.add(json.getText());
        }
      }
    }
    assertThat(read).isEqualTo(texts);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "c080",
        "c1bf",
        "c2",
        "e09fbf",
        "eda080",
        "e282",
        "f08fbfbf",
        "f4908080",
        "f5808080",
        "80"
      })
  void bytesThatOnlyLookLikeUtf8AreRefused(String hex) throws IOException {
    Table table =
        table("in.csv", "k,v\n1,a" + new String(HexFormat.of().parseHex(hex), ISO_8859_1) + "\n");

    assertRefused(() -> table.write().jsonl(folder.path("out.jsonl")), "line 2", "not UTF-8");
  }
}
