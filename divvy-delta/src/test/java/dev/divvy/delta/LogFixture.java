package dev.divvy.delta;

import dev.divvy.Divvy;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A table whose log a test spells out, with single quotes. It is partitioned by {@code p}. */
abstract class LogFixture {
  static final String PROTOCOL = "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}";

  @TempDir Path folder;
  @TempDir Path scratch;
  final Divvy divvy = Divvy.local();
  long version = -1;

  @AfterEach
  void close() {
    divvy.close();
  }

  static String protocol(String readerFeatures, String writerFeatures) {
    return "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':[%s],'writerFeatures':[%s]}}"
        .formatted(readerFeatures, writerFeatures);
  }

  static String metadata(String properties) {
    String schema =
        "{'type':'struct','fields':[%s,%s,%s,%s]}"
            .formatted(
                field("n", "'long'"),
                field("p", "'integer'"),
                field("at", "'timestamp'"),
                field(
                    "s", "{'type':'struct','fields':[" + field("price", "'decimal(9,2)'") + "]}"));
    return "{'metaData':{'id':'t','name':'orders','format':{'provider':'parquet'},'partitionColumns':['p'],'configuration':{%s},'schemaString':%s}}"
        .formatted(properties, quoted(schema));
  }

  private static String field(String name, String type) {
    return "{'name':'%s','type':%s,'nullable':true,'metadata':{}}".formatted(name, type);
  }

  static String quoted(String json) {
    return "'" + json.replace("'", "\\'") + "'";
  }

  static long daysAgo(double days) {
    return System.currentTimeMillis() - (long) (days * Duration.ofDays(1).toMillis());
  }

  /** The action for a file that nothing reads. */
  static String add(String uri, String more) {
    return "{'add':{'path':'%s','partitionValues':{'p':'1'},'size':9,'modificationTime':5,'dataChange':true%s}}"
        .formatted(uri, more);
  }

  static String remove(String uri, double days, String more) {
    return "{'remove':{'path':'%s','deletionTimestamp':%d,'dataChange':true%s}}"
        .formatted(uri, daysAgo(days), more);
  }

  /** Writes a file of one row in the partition 0, and returns the action that adds it. */
  String addRow(long n) throws IOException {
    Path file = scratch.resolve("row-" + n + ".parquet");
    Table.of(divvy, Schema.parse("n long"), List.of(Row.of(n))).write().parquet(file.toString());
    return "{'add':{'path':'%s','partitionValues':{'p':'0'},'size':%d,'modificationTime':5,'dataChange':true}}"
        .formatted(
            file.getFileName(), Files.size(Files.move(file, folder.resolve(file.getFileName()))));
  }

  Path log(String name) {
    return folder.resolve("_delta_log").resolve(name);
  }

  Path log(long number, String suffix) {
    return log("%020d.%s".formatted(number, suffix));
  }

  static Path write(Path file, String... lines) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, String.join("\n", lines).replace('\'', '"'));
  }

  void commit(String... actions) throws IOException {
    write(log(++version, "json"), actions);
  }

  /** Sets back the times of a file, or of all in a folder. */
  static void age(Path path, double days) throws IOException {
    try (Stream<Path> all = Files.walk(path)) {
      for (Path file : all.filter(each -> !Files.isSymbolicLink(each)).toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.ofEpochMilli(daysAgo(days))));
      }
    }
  }

  /** The files and links below a folder. */
  static List<String> namesIn(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(file -> Files.isSymbolicLink(file) || !Files.isDirectory(file))
          .map(file -> root.relativize(file).toString())
          .sorted()
          .toList();
    }
  }
}
