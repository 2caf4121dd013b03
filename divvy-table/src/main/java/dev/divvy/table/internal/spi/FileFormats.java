package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Collectors;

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

  /** The format of the files of tables. */
  public static FileFormat.ForTables forTables() {
    return (FileFormat.ForTables) named("parquet");
  }

  /** All names, for a message. */
  public static String names() {
    return ALL.stream().map(FileFormat::toString).collect(Collectors.joining(", "));
  }

  /** Takes the name in any letter case, and refuses one that no installed format has. */
  public static FileFormat named(String name) {
    return ALL.stream()
        .filter(format -> format.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "no format is called '" + name + "'; choose one of " + names()));
  }

  /** As {@link FileFormat#leftOutAmong}, for all formats. */
  public static Set<InputFile> leftOutAmong(List<InputFile> listed) {
    Set<InputFile> all = new HashSet<>();
    ALL.forEach(format -> all.addAll(format.leftOutAmong(listed)));
    return all;
  }

  public static Optional<FileFormat> bySignature(InputFile file) {
    return ALL.stream().filter(format -> format.hasSignature(file)).findFirst();
  }
}
