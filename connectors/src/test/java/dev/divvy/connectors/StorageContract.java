package dev.divvy.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the launcher does on any remote storage. A subclass starts a real server. */
abstract class StorageContract {
  record Result(int code, String text) {}

  @TempDir Path local;

  /** The URI of a path on the server. */
  abstract String uri(String path);

  /** The JVM's options that lead to the server. */
  abstract String options();

  /** Stores a file, not through Divvy. */
  abstract void put(String path, String text) throws IOException;

  /** The names of the files at any depth under a folder, hidden ones too. */
  abstract List<String> filesUnder(String folder) throws IOException;

  @Test
  void givesBackWhatItStored() throws Exception {
    Path in = Files.writeString(local.resolve("in.csv"), rows(0, 90_000));
    Path back = local.resolve("back.csv");

    succeeds("rebalance", in.toString(), "-o", uri("trip/a b%"), "-n", "3");
    succeeds(
        "repartition",
        uri("trip/a b%"),
        "-o",
        uri("trip/keys"),
        "--partition-by",
        "k",
        "--to",
        "parquet");
    succeeds("verify", in.toString(), uri("trip/keys"));
    succeeds("coalesce", uri("trip/a b%"), "-o", back.toString(), "-n", "1");

    assertThat(back).hasSameBinaryContentAs(in);
    assertThat(filesUnder("trip")).filteredOn(name -> !name.startsWith("_")).hasSize(3 + 2);
  }

  @Test
  void readsAListingOfSeveralPages() throws Exception {
    for (int i = 0; i < 1_010; i++) {
      put("many/" + i + ".csv", rows(i, i + 1));
    }
    Path back = local.resolve("back.csv");

    succeeds("coalesce", uri("many"), "-o", back.toString(), "-n", "1");

    assertThat(back).hasContent(rows(0, 1_010));
  }

  @Test
  void leavesNothingWhenAWriteFailsHalfway() throws Exception {
    Path in = Files.createDirectory(local.resolve("in"));
    Files.writeString(in.resolve("1.csv"), rows(0, 50_000));
    Files.writeString(in.resolve("2.csv"), rows(0, 50_000) + "one,too,many\n");
    put("failed/other.txt", "stays");

    Result result =
        divvy("coalesce", in.toString(), "-o", uri("failed/out"), "-n", "2", "--to", "jsonl");

    assertThat(result.code()).as(result.text()).isEqualTo(2);
    assertThat(result.text()).contains("2.csv");
    assertThat(filesUnder("failed")).containsExactly("other.txt");
  }

  @Test
  void refusesAnOutputThatExists() throws Exception {
    Path in = Files.writeString(local.resolve("in.csv"), rows(0, 10));
    put("taken/out/theirs.csv", rows(0, 1));

    Result result = divvy("rebalance", in.toString(), "-o", uri("taken/out"), "-n", "2");

    assertThat(result.code()).as(result.text()).isEqualTo(2);
    assertThat(filesUnder("taken")).containsExactly("theirs.csv");
  }

  static String rows(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(n -> n + "," + (n % 2 == 0 ? "even" : "odd") + "\n")
        .collect(Collectors.joining("", "n,k\n", ""));
  }

  final void succeeds(String... arguments) throws IOException, InterruptedException {
    Result result = divvy(arguments);
    assertThat(result.code()).as(result.text()).isZero();
  }

  final Result divvy(String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(Path.of("../divvy").toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile(local, "output", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().put("DIVVY_OPTS", options());
    Process process = builder.start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    return new Result(process.exitValue(), Files.readString(output));
  }
}
