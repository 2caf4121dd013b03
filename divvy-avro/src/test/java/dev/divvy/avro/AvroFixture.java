package dev.divvy.avro;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an engine and a folder, with Apache's writer and reader as the judges. */
abstract class AvroFixture {
  @AutoClose final Divvy divvy = Divvy.builder().threads(2).build();
  @TempDir Path root;

  /** Takes JSON with single quotes. */
  static Schema schema(String json) {
    return new Schema.Parser().parse(json.replace('\'', '"'));
  }

  static Schema record(String fields) {
    return schema("{'type':'record','name':'Event','fields':[" + fields + "]}");
  }

  String path(String name) {
    return root.resolve(name).toString();
  }

  Table open(String name) {
    return Table.read(divvy, path(name));
  }

  Table openByName(String name) {
    return Table.read(divvy, path(name), ReadOptions.defaults().unionByName(true));
  }

  /** Takes each row in Avro's JSON encoding, with single quotes. */
  void put(String name, Schema schema, String... rows) throws IOException {
    List<Object> all = new ArrayList<>();
    for (String row : rows) {
      all.add(
          new GenericDatumReader<>(schema)
              .read(null, DecoderFactory.get().jsonDecoder(schema, row.replace('\'', '"'))));
    }
    put(name, schema, "null", all);
  }

  void put(String name, Schema schema, String codec, List<Object> rows) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      out.setCodec(codec.equals("xz") ? CodecFactory.xzCodec(0) : CodecFactory.fromString(codec))
          .setSyncInterval(2000)
          .setMeta("origin", "test")
          .create(schema, root.resolve(name).toFile());
      for (Object row : rows) {
        out.append(row);
      }
    }
  }

  List<Path> files(String name) throws IOException {
    try (Stream<Path> paths = Files.walk(root.resolve(name))) {
      return paths.filter(file -> file.toString().endsWith(".avro")).sorted().toList();
    }
  }

  private static DataFileReader<Object> reader(Path file) throws IOException {
    return new DataFileReader<>(file.toFile(), new GenericDatumReader<>());
  }

  /** Each row of a file or a folder as JSON, with single quotes. */
  List<String> rows(String name) throws IOException {
    List<String> rows = new ArrayList<>();
    for (Path file : files(name)) {
      try (DataFileReader<Object> in = reader(file)) {
        in.forEach(row -> rows.add(row.toString().replace('"', '\'')));
      }
    }
    return rows;
  }

  /** An entry of the header of a file, or of a folder's first. */
  String meta(String name, String key) throws IOException {
    try (DataFileReader<Object> in = reader(files(name).get(0))) {
      return in.getMetaString(key);
    }
  }

  Schema schemaOf(String name) throws IOException {
    return new Schema.Parser().parse(meta(name, "avro.schema"));
  }

  /** A table as JSON Lines, with single quotes. */
  List<String> json(Table table) throws IOException {
    table.coalesce(1).write().overwrite().jsonl(path("saved.jsonl"));
    return Files.readString(root.resolve("saved.jsonl")).replace('"', '\'').lines().toList();
  }

  static void assertRefused(ThrowingCallable action, String... words) {
    assertThatThrownBy(action).isInstanceOf(BadInputException.class).hasMessageContainingAll(words);
  }
}
