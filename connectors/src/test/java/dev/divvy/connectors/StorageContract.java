package dev.divvy.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Run.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the launcher does on any remote storage. A subclass starts a real server. */
abstract class StorageContract {
  static final String KEY = "dummy-key";
  static final String SECRET = "dummy-secret";

  @TempDir Path local;

  /** The URI of a path on the server. */
  abstract String uri(String path);

  /** Hadoop's settings that lead to the server. */
  abstract Map<String, String> settings();

  /** Stores a file, not through Divvy. */
  abstract void put(String path, String text) throws IOException;

  /** Reads a file, not through Divvy. */
  abstract String get(String path) throws IOException;

  /** The names of the files at any depth under a folder, hidden ones too. */
  abstract List<String> filesUnder(String folder) throws IOException;

  @Test
  void givesBackWhatItStored() throws Exception {
    Path in = Files.writeString(local.resolve("in.csv"), rows(0, 90_000));
    Path back = local.resolve("back.csv");

    succeeds("rebalance", in.toString(), "-o", uri("trip/a b+c%"), "-n", "3");
    succeeds(
        "repartition",
        uri("trip/a b+c%"),
        "-o",
        uri("trip/keys"),
        "--partition-by",
        "k",
        "--to",
        "parquet");
    succeeds("verify", in.toString(), uri("trip/keys"));
    succeeds("coalesce", uri("trip/a b+c%"), "-o", back.toString(), "-n", "1");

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

  @Test
  void appendsEachFileOnce() throws Exception {
    String[] load = {
      "rebalance",
      uri("grows/in"),
      "-o",
      uri("grows/out"),
      "--append",
      "--rejects",
      uri("grows/bad.csv")
    };
    put("grows/in/1.csv", rows(0, 10) + "one,too,many\n");
    succeeds(
        Stream.concat(Stream.of(load), Stream.of("--partition-by", "k")).toArray(String[]::new));
    put("grows/in/1.csv", rows(0, 10) + "one,too,many\n10,even\n");
    put("grows/in/2.csv", rows(11, 20) + "two,too,many\n");
    succeeds(load);
    succeeds(load);

    assertThat(numbersIn("grows/out")).isEqualTo(IntStream.range(0, 20).boxed().toList());
    assertThat(get("grows/bad.csv")).isEqualTo("one,too,many\ntwo,too,many\n");
    assertThat(filesUnder("grows")).noneMatch(name -> name.endsWith(".staged"));
  }

  /** The sorted numbers in a dataset of {@link #rows} that has a folder for each key. */
  final List<Integer> numbersIn(String dataset) throws IOException {
    List<Integer> numbers = new ArrayList<>();
    for (String folder : List.of(dataset + "/k=even", dataset + "/k=odd")) {
      for (String file : filesUnder(folder)) {
        get(folder + "/" + file).lines().skip(1).map(Integer::valueOf).forEach(numbers::add);
      }
    }
    numbers.sort(null);
    return numbers;
  }

  @Test
  void writesTheSameFilesOnSpark() throws Exception {
    put("spark/in/1.csv", rows(0, 9_000));
    put("spark/in/2.csv", rows(9_000, 9_100));
    Path embedded = local.resolve("embedded");
    succeeds("rebalance", uri("spark/in"), "-o", embedded.toString(), "-n", "3");

    Result result =
        new SparkSubmit(local, settings())
            .run("rebalance", uri("spark/in"), "-o", uri("spark/out"), "-n", "3", "--verbose");

    assertThat(result.code()).as(result.text()).isZero();
    assertThat(result.text())
        .as("with Spark's log")
        .contains("SparkContext")
        .doesNotContain(SECRET);
    assertThat(local.resolve("spark/work")).as("executors' folders").isNotEmptyDirectory();
    List<String> parts = List.of("part-00000.csv", "part-00001.csv", "part-00002.csv");
    for (String part : parts) {
      assertThat(embedded.resolve(part)).content().isEqualTo(get("spark/out/" + part));
    }
    assertThat(filesUnder("spark"))
        .filteredOn(name -> !parts.contains(name))
        .containsExactlyInAnyOrder("1.csv", "2.csv", "_SUCCESS");
  }

  /** Runs an unpacked archive, which has no connector yet, on a file of three rows. */
  final Installed install() throws IOException, InterruptedException {
    put("installed/1.csv", rows(0, 3));
    String name = "divvy-" + System.getProperty("divvy.version");
    Path archive = Path.of("../divvy-cli/target", name + ".tar.gz").toAbsolutePath();
    Path install = Files.createDirectory(local.resolve("Ann's tools"));
    Map<String, String> variables =
        Map.of(
            "DIVVY_OPTS", Run.options(settings()),
            "XDG_DATA_HOME", local.resolve("my data").toString(),
            "XDG_CACHE_HOME", local.resolve("my cache").toString());
    List<String> read =
        List.of(install + "/" + name + "/bin/divvy", "coalesce", uri("installed"), "-o", "-", "-q");
    new Run(install, Map.of(), List.of("tar", "xzf", archive.toString())).finish();

    return new Installed(install.resolve(name), variables, read);
  }

  record Installed(Path home, Map<String, String> variables, List<String> read) {}

  /** Writes four files to {@code folder/out}, which the server is set to refuse on the way. */
  final void assertRefusedHalfway(String folder, Map<String, String> settings, String reason)
      throws IOException, InterruptedException {
    String in = Files.writeString(local.resolve("in.csv"), rows(0, 1_000)).toString();
    String out = uri(folder + "/out");

    Result result =
        start(settings, "rebalance", in, "-o", out, "-n", "4", "--json", "--verbose").finish();

    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(result.text()).doesNotContain(SECRET, KEY);
    assertThat(result.text().lines().limit(2))
        .as("the message, and then the same as JSON")
        .satisfiesExactly(
            line -> assertThat(line).startsWith("divvy: cannot write " + out).contains(reason),
            line -> assertThat(line).startsWith("{\"error\":").contains(reason));
    assertThat(filesUnder(folder)).isEmpty();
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
    return start(settings(), arguments).finish();
  }

  final Run start(Map<String, String> settings, String... arguments) throws IOException {
    return Run.divvy(local, settings, arguments);
  }
}
