package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.InputFile;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** The formats on the class path. */
public final class FileFormats {
  static final List<FileFormat> ALL =
      ServiceLoader.load(FileFormat.class, FileFormat.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  private FileFormats() {}

  /** The format of rows that come from no file. */
  public static FileFormat defaultFormat() {
    return named("csv");
  }

  public static FileFormat named(String name) {
    return ALL.stream()
        .filter(format -> format.toString().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no service provides the format " + name));
  }

  public static Optional<FileFormat> bySignature(InputFile file) {
    return ALL.stream().filter(format -> format.hasSignature(file)).findFirst();
  }
}
