package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** A pipe gives the values that a file of the same bytes would, or is refused. */
class LongPipesIT extends ShellFixture {
  private static final String HEADER = "\"id\",\"v\"\n";
  private static final String EMPTY = "\"empty\",\"\"\n";
  private static final String NULL = "\"null\",\n";

  /** More than Divvy looks at before it begins. */
  private static final String FILLING = ("\"x\",\"" + "y".repeat(200) + "\"\n").repeat(90_000);

  private Shell.Result piped(String text, String options) throws Exception {
    Files.writeString(shell.path("piped.txt"), text, UTF_8);
    return shell.run(
        "cat piped.txt | divvy coalesce - --format csv --header -o out.jsonl " + options);
  }

  private String output() throws Exception {
    return Files.readString(shell.path("out.jsonl"), UTF_8);
  }

  @Test
  void anEarlyNullKeepsALateEmptyString() throws Exception {
    piped(HEADER + NULL + FILLING + EMPTY, "").succeeded();
    assertThat(output())
        .startsWith("{\"id\":\"null\",\"v\":null}")
        .endsWith("{\"id\":\"empty\",\"v\":\"\"}\n");
  }

  @Test
  void aLateNullIsRefusedAfterAnEmptyStringWasTakenForOne() throws Exception {
    Shell.Result result = piped(HEADER + EMPTY + FILLING + NULL, "");

    assertThat(result.err()).contains("standard input", "save it to a file");
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(shell.path("out.jsonl")).doesNotExist();
  }

  @Test
  void quotesAloneAreNulls() throws Exception {
    piped(HEADER + FILLING + EMPTY, "").succeeded();
    assertThat(output()).endsWith("{\"id\":\"empty\",\"v\":null}\n");
  }

  @Test
  void utf8IsNotReadInANamedEncoding() throws Exception {
    String row = "\"city\",\"Z\u00fcrich\"\n";
    Shell.Result late = piped(HEADER + FILLING + row, "--encoding windows-1252");
    assertThat(late.err()).contains("UTF-8", "leave out --encoding");
    assertThat(late.exitCode()).isEqualTo(2);

    piped(HEADER + row, "--encoding windows-1252").succeeded();
    assertThat(output()).contains("Z\u00fcrich");
  }
}
