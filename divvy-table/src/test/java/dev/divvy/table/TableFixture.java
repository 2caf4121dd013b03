package dev.divvy.table;

import dev.divvy.Divvy;
import java.nio.file.Path;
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
}
