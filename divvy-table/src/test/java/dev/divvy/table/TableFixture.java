package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an engine and an empty folder. */
abstract class TableFixture {
  @AutoClose final Divvy divvy = Divvy.builder().threads(2).build();
  Folder folder;

  @BeforeEach
  void useFolder(@TempDir Path root) {
    folder = new Folder(root);
  }

  /** Writes a file, and reads it as a table. */
  Table table(String name, String bytes) throws IOException {
    return table(name, bytes, ReadOptions.defaults());
  }

  Table table(String name, String bytes, ReadOptions options) throws IOException {
    return Table.read(divvy, folder.write(name, bytes), options);
  }

  Table open(String name) {
    return Table.read(divvy, folder.path(name));
  }

  /** What a table is as one file with this suffix. */
  String saved(Table table, String suffix) throws IOException {
    table.write().overwrite().save(folder.path("saved" + suffix));
    return folder.text("saved" + suffix);
  }

  static String csv(String header, int rows, IntFunction<String> row) {
    return IntStream.range(0, rows)
        .mapToObj(row)
        .collect(Collectors.joining("\n", header + "\n", "\n"));
  }

  static List<String> column(Table table, String name) {
    return table.rows().map(row -> String.valueOf(row.get(name))).collect();
  }

  static void assertRefused(ThrowingCallable action, String... words) {
    assertThatThrownBy(action).isInstanceOf(BadInputException.class).hasMessageContainingAll(words);
  }
}
