package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.table.option.Compression;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a table goes, and in what format.
 *
 * @param name as the user wrote it
 */
public record Destination(String name, Kind kind, Suffix suffix) {
  public enum Kind {
    FOLDER,
    FILE,
    STANDARD_OUTPUT
  }

  /** Takes what the input's suffix and compression are, if there is one. */
  public static Destination of(
      String name, @Nullable FileFormat asked, WriteSpec options, @Nullable Suffix input) {
    Kind kind = kindOf(name);
    if (kind != Kind.FOLDER && (options.names() != null || !options.shares().isEmpty())) {
      throw new BadInputException(
          Message.of(
              Option.NAME,
              " and ",
              Option.SPLIT,
              " are for the files of a folder; name a folder as the output"));
    }
    return new Destination(
        name,
        kind,
        suffixOf(options.names() == null ? name : options.names().text(), asked, options, input));
  }

  /** What an output of some name is. It refuses a name that none can have. */
  public static Kind kindOf(String name) {
    if (name.isEmpty()) {
      throw new BadInputException("the output's name is empty; give a folder or a file");
    }
    Location.of(name); // Refuses a URI that no message may repeat.
    return name.equals(InputFile.STANDARD)
        ? Kind.STANDARD_OUTPUT
        : suffixOf(name) != null ? Kind.FILE : Kind.FOLDER;
  }

  private static @Nullable Suffix suffixOf(String name) {
    if (name.matches("(?i).*\\.(xlsx?|zip|xz|lz4|snappy|orc|avro|arrows?|feather|gz|zstd?|bz2)")
        && Suffix.of(name).isEmpty()) {
      throw new BadInputException(
          name
              + " ends in a suffix that Divvy does not write; end it like .csv, .csv.gz, .jsonl or .parquet");
    }
    return Suffix.of(name).orElse(null);
  }

  /** Takes the name of the output, or the pattern of its files' names. */
  private static Suffix suffixOf(
      String name, @Nullable FileFormat asked, WriteSpec options, @Nullable Suffix input) {
    Suffix named = suffixOf(name);
    if (named != null && asked != null && !asked.equals(named.format())) {
      throw new BadInputException(
          name
              + " names "
              + named.format()
              + ", but "
              + asked
              + " was asked for; make the two agree");
    }
    FileFormat format =
        named != null
            ? named.format()
            : asked != null ? asked : input != null ? input.format() : FileFormats.defaultFormat();
    requireTakes(format, options.formatOptions());
    Compression compression = options.compression();
    Compression own = format.traits().ownCompression();
    if (named != null && own == null) {
      if (compression != null && compression != named.compression()) {
        throw new BadInputException(
            name
                + " does not end as "
                + compression
                + " should; name it like out"
                + new Suffix(format, named.data(), compression));
      }
      compression = named.compression();
    } else if (compression == null) {
      // A codec inside the files of one format may not exist in another.
      boolean alike =
          input != null
              && (own == null
                  ? input.format().traits().ownCompression() == null
                  : input.format().equals(format));
      compression =
          input != null && alike && (!name.equals(InputFile.STANDARD) || own != null)
              ? input.compression()
              : Objects.requireNonNullElse(own, Compression.NONE);
    }
    String data =
        named != null
            ? named.data()
            : input != null && input.format().equals(format)
                ? input.data()
                : format.suffixes().get(0);
    return new Suffix(format, data, compression);
  }

  /** Refuses the options of another format. */
  private static void requireTakes(FileFormat format, FormatOptions asked) {
    for (FileFormat other : FileFormats.ALL) {
      List<String> names = new ArrayList<>(other.writeOptions());
      names.removeAll(format.writeOptions());
      if (names.stream().anyMatch(asked::has)) {
        List<Object> all = new ArrayList<>();
        for (String name : names) {
          all.add(all.isEmpty() ? "" : name.equals(names.get(names.size() - 1)) ? " and " : ", ");
          all.add(Option.ofWriter(name));
        }
        throw new BadInputException(
            Message.of(
                new Message(all),
                " are for ",
                other,
                ", and the output is ",
                format,
                "; leave them out"));
      }
    }
  }

  public boolean isOneFile() {
    return kind != Kind.FOLDER;
  }
}
