package dev.divvy.eventlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import com.ning.compress.lzf.LZFOutputStream;
import dev.divvy.error.BadInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.SnappyOutputStream;

/** The forms that a log comes in. */
class LogFormsTest {
  private static final int STAGES = 3_000;

  @TempDir Path folder;

  private static String lines(String... events) {
    return String.join("\n", events).replace('\'', '"') + "\n";
  }

  private static String start() {
    return lines(
        "{'Event':'SparkListenerLogStart','Spark Version':'9.9.9'}",
        "{'Event':'org.example.FromTheFuture','a':[{}]}",
        "{'Event':'SparkListenerEnvironmentUpdate','Spark Properties':{'spark.password':'dummy-secret'}}",
        "{'Event':'SparkListenerExecutorAdded','Executor ID':'1','Executor Info':{'Total Cores':4}}");
  }

  /** Each is one task of a second, behind a coalesce. */
  private static String stages(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            id ->
                lines(
                    "{'Event':'SparkListenerStageSubmitted','Stage Info':{'Stage ID':%d,'Number of Tasks':1,'RDD Info':[{'RDD ID':2,'Name':'CoalescedRDD','Callsite':'coalesce at Job.java:7','Parent IDs':[1],'Number of Partitions':1},{'RDD ID':1,'Parent IDs':[0],'Number of Partitions':8}]}}"
                        .formatted(id),
                    "{'Event':'SparkListenerTaskEnd','Stage ID':%d,'Task End Reason':{'Reason':'Success'},'Task Info':{'Index':0,'Launch Time':%d,'Finish Time':%d},'Task Metrics':{'Executor Run Time':1000,'Input Metrics':{'Records Read':50000}}}"
                        .formatted(id, 1000L * id, 1000L * id + 1000)))
        .collect(Collectors.joining());
  }

  private static String whole() {
    return start() + stages(0, STAGES) + lines("{'Event':'SparkListenerApplicationEnd'}");
  }

  private static byte[] compressed(String codec, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (codec) {
          case "zstd" -> new ZstdOutputStream(bytes);
          case "lz4" -> new LZ4BlockOutputStream(bytes);
          case "snappy" -> new SnappyOutputStream(bytes);
          case "lzf" -> new LZFOutputStream(bytes);
          case "gz" -> new GZIPOutputStream(bytes);
          default -> bytes;
        }) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private Advice adviceOn(byte[] log) throws IOException {
    return Advice.of(Files.write(folder.resolve("log"), log).toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "zstd", "lz4", "snappy", "lzf", "gz"})
  void readsEachCodecAndAsFarAsACutLogGoes(String codec) throws IOException {
    byte[] log = compressed(codec, whole());
    Advice advice = adviceOn(log);
    assertThat(advice.isComplete()).isTrue();
    assertThat(advice.problems())
        .singleElement()
        .satisfies(
            problem -> {
              assertThat(problem.finding().message())
                  .isEqualTo(
                      "coalesce(1) made its whole stage run in 1 task, 3,000 times; a fix saves up to 30 min of 50 min");
              assertThat(problem.line()).contains("Job.java:7");
            });
    assertThat(advice.toString()).doesNotContain("dummy-secret");

    Advice cut = adviceOn(Arrays.copyOf(log, log.length / 2));
    assertThat(cut.isComplete()).isFalse();
    assertThat(cut.stages()).isBetween(STAGES / 3, STAGES * 2 / 3);
  }

  @Test
  void readsARollingLogInItsOrderAndAsAZipFile() throws IOException {
    Path rolling = Files.createDirectory(folder.resolve("eventlog_v2_app"));
    Files.createFile(rolling.resolve("appstatus_app.inprogress"));
    ByteArrayOutputStream download = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(download)) {
      for (int part = 1; part <= 12; part++) {
        String[] events = stages(0, 12).split("(?<=\n)", -1);
        byte[] bytes =
            compressed(
                "zstd",
                part == 1 ? start() + events[0] : events[2 * part - 3] + events[2 * part - 2]);
        Files.write(rolling.resolve("events_" + part + "_app.zstd"), bytes);
        zip.putNextEntry(new ZipEntry("eventlog_v2_app/events_" + part + "_app.zstd"));
        zip.write(bytes);
      }
    }
    assertThat(Advice.of(rolling.toString()).tasks()).isEqualTo(11);
    assertThat(adviceOn(download.toByteArray()).tasks()).isEqualTo(11);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a,b\n1,2\n", "{\"level\":\"INFO\"}\n", "PAR1\0\0"})
  void refusesWhatIsNoLog(String text) {
    assertThatThrownBy(() -> adviceOn(text.getBytes(UTF_8)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("is not a Spark event log");
  }

  @Test
  void namesADamagedLine() {
    assertThatThrownBy(() -> adviceOn((start() + "oops\n" + stages(0, 1)).getBytes(UTF_8)))
        .hasMessageContaining("line 5");
  }

  @Test
  void refusesDamageBeforeTheEndAndASecondAttempt() throws IOException {
    byte[] first = compressed("lz4", start() + stages(0, STAGES));
    Path rolling = Files.createDirectory(folder.resolve("eventlog_v2_app"));
    Files.write(rolling.resolve("events_1_app.lz4"), Arrays.copyOf(first, first.length / 2));
    Files.write(rolling.resolve("events_2_app.lz4"), compressed("lz4", stages(STAGES, STAGES + 1)));
    assertThatThrownBy(() -> Advice.of(rolling.toString()))
        .hasMessageContaining("events_1_app.lz4 is damaged");
    assertThatThrownBy(() -> adviceOn((whole() + whole()).getBytes(UTF_8)))
        .hasMessageContaining("more than one run");
  }

  @Test
  void readsTheDatedPartsOfDatabricksBeforeItsCurrentOne() throws IOException {
    String head = lines("{'Event':'DBCEventLoggingListenerMetadata','Spark Version':'3.5.0'}");
    String[] events = stages(0, 2).split("(?<=\n)", -1);
    Files.write(
        folder.resolve("eventlog-2024-01-31--23-00.gz"), compressed("gz", head + events[0]));
    Files.write(
        folder.resolve("eventlog-2024-02-01--00-00.gz"),
        compressed("gz", head + events[1] + events[2]));
    Path last =
        Files.writeString(
            folder.resolve("eventlog"),
            head + events[3] + lines("{'Event':'SparkListenerApplicationEnd'}"));

    Advice advice = Advice.of(folder.toString());
    assertThat(advice.tasks()).isEqualTo(2);
    assertThat(advice.sparkVersion()).isEqualTo("3.5.0");
    assertThat(advice.caveats()).isEmpty();
    assertThat(Advice.of(last.toString()).caveats())
        .singleElement()
        .asString()
        .contains("name their folder");

    Files.writeString(folder.resolve("app-2"), start());
    assertThatThrownBy(() -> Advice.of(folder.toString()))
        .hasMessageContaining("more than one application");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", "\r"})
  void readsOtherLineEnds(String end) throws IOException {
    assertThat(adviceOn((start() + stages(0, 3)).replace("\n", end).getBytes(UTF_8)).tasks())
        .isEqualTo(3);
  }

  @Test
  void refusesAFolderOfLogs() throws IOException {
    Files.writeString(folder.resolve("app-1"), whole());
    Files.writeString(folder.resolve("app-2"), whole());
    assertThatThrownBy(() -> Advice.of(folder.toString()))
        .hasMessageContaining("more than one application");
  }
}
