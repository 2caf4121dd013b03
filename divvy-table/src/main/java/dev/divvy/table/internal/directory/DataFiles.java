package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.NoFilesException;
import dev.divvy.table.internal.format.text.FirstLines;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.Suffix;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files of a listing that hold data, all in one format. No file that may hold rows is left out:
 * one that cannot be told is refused.
 *
 * @param suffix the first file's, or else the usual one of the format
 */
record DataFiles(List<InputFile> files, Suffix suffix, List<String> passedOver) {
  static DataFiles of(Listing listing, @Nullable FileFormat declared, String inputs) {
    Set<Location> named = new HashSet<>(listing.roots());
    Predicate<InputFile> isNamed =
        file -> named.contains(file.path()) || file.name().equals(InputFile.STANDARD);
    boolean isAlone = listing.files().size() == 1 && isNamed.test(listing.files().get(0));

    // The format that each file has by its suffix or its first bytes, and the files that have none.
    Map<InputFile, FileFormat> known = new LinkedHashMap<>();
    List<InputFile> unknown = new ArrayList<>();
    Set<InputFile> leftOut =
        declared == null
            ? FileFormats.leftOutAmong(listing.files())
            : declared.leftOutAmong(listing.files());
    for (InputFile file : listing.files()) {
      FileFormat format = Suffix.of(file.name()).map(Suffix::format).orElse(null);
      if (leftOut.contains(file)
          || (!isNamed.test(file) && (file.isStream() || FileKinds.isCompanion(file)))) {
        continue;
      }
      format = format != null ? format : FileFormats.bySignature(file).orElse(null);
      if (!isAlone
          && (format == null || !format.traits().storesTypes())
          && ((format == null && FileKinds.isNote(file)) || FileKinds.isManifest(file))) {
        continue;
      }
      if (format != null) {
        known.put(file, format);
      } else if ((declared == null || isNamed.test(file) || !FileKinds.isForeignTable(file))
          && FileKinds.isOrc(file)) {
        throw stray(
            file,
            Message.of(
                " is ORC, which Divvy does not read; convert it to Parquet, as Spark or pyarrow can, or choose the other files with a glob"));
      } else if (!FileKinds.isForeignTable(file) || (declared != null && isNamed.test(file))) {
        unknown.add(file);
      } else if (declared == null) {
        throw stray(
            file,
            Message.of(
                " holds rows in a format that Divvy does not read; convert it to Parquet, CSV or JSON Lines, or choose the other files with ",
                Option.FORMAT,
                " or a glob"));
      }
    }
    if (!isAlone) {
      dropArrays(known);
      dropDocuments(known, unknown.stream().anyMatch(FileKinds::isNamedLikePart) ? declared : null);
      if (declared == null) {
        refuseDocumentsAlone(known.keySet(), unknown);
      }
    }

    Set<InputFile> data =
        declared == null
            ? found(known, unknown, isAlone)
            : declared(known, unknown, declared, isNamed);
    List<InputFile> files = listing.files().stream().filter(data::contains).toList();
    List<String> passedOver = new ArrayList<>(listing.hidden());
    // The summary names only the first few, so those that may hold rows come first.
    listing.files().stream()
        .filter(file -> !data.contains(file))
        .sorted(Comparator.comparing(file -> FileKinds.isNote(file) || FileKinds.isCompanion(file)))
        .forEach(file -> passedOver.add(file.name()));
    if (files.isEmpty()) {
      Message none =
          Message.of(
              inputs,
              " holds no data files",
              !unknown.isEmpty()
                  ? Message.of(
                      "; if ",
                      unknown.get(0).name(),
                      " is one, name its format with ",
                      Option.FORMAT)
                  : !listing.hidden().isEmpty()
                      ? "; "
                          + listing.hidden().get(0)
                          + " is hidden by its name, and is read only if it is an input itself"
                      : "; check the path");
      throw unknown.isEmpty() ? new NoFilesException(none) : new BadInputException(none);
    }
    return new DataFiles(
        files,
        Suffix.of(
            files.get(0).name(),
            declared != null ? declared : requireNonNull(known.get(files.get(0)))),
        passedOver);
  }

  /**
   * A {@code .json} file that is one object may be a record, or a document about the data.
   *
   * @param ofParts the format of the files that have no suffix, if there are any
   */
  private static void dropDocuments(
      Map<InputFile, FileFormat> known, @Nullable FileFormat ofParts) {
    boolean hasOtherFormat =
        (ofParts != null && !ofParts.traits().namesColumnsInRows())
            || known.values().stream().anyMatch(format -> !format.traits().namesColumnsInRows());
    List<InputFile> doubtful =
        known.keySet().stream()
            .filter(
                file ->
                    !file.isStream()
                        && isPlainJson(file)
                        && (hasOtherFormat || FileKinds.mayBeDocument(file)))
            .filter(FileKinds::isOneObject)
            .toList();
    if (doubtful.isEmpty()) {
      return;
    }
    Set<InputFile> others = new LinkedHashSet<>(known.keySet());
    doubtful.forEach(others::remove);
    Set<?> keys =
        hasOtherFormat
            ? Set.of()
            : others.stream()
                .filter(file -> file.size() > 0)
                .findFirst()
                .map(FirstLines::keys)
                .orElse(Set.of());
    for (InputFile file : doubtful) {
      if (hasOtherFormat || FileKinds.isNamedLikeDocument(file)) {
        known.remove(file);
      } else if (!keys.isEmpty() && Collections.disjoint(keys, FirstLines.keys(file))) {
        throw stray(
            file,
            Message.of(
                " is one JSON object with none of the keys of the records beside it; if it is a record, end its name in .jsonl, and if not, start its name with _"));
      }
    }
  }

  /**
   * An array may be rows, or a list of columns or of labels. Beside lines of records it is refused.
   */
  private static void dropArrays(Map<InputFile, FileFormat> known) {
    List<InputFile> arrays =
        known.keySet().stream()
            .filter(
                file ->
                    !file.isStream()
                        && isPlainJson(file)
                        && FileKinds.mayBeDocument(file)
                        && FileKinds.isArray(file))
            .toList();
    arrays.stream().filter(FileKinds::isNamedLikeDocument).forEach(known::remove);
    InputFile doubtful = arrays.stream().filter(known::containsKey).findFirst().orElse(null);
    if (doubtful != null
        && known.keySet().stream()
            .anyMatch(
                file -> file.size() > 0 && !arrays.contains(file) && !FileKinds.isArray(file))) {
      throw stray(
          doubtful,
          Message.of(
              " is a JSON array, unlike the files beside it; if it holds rows, put a digit in its name, and if not, start its name with _"));
    }
  }

  /** Where all that Divvy can read is a few lone objects, they probably describe another file. */
  private static void refuseDocumentsAlone(Set<InputFile> known, List<InputFile> unknown) {
    InputFile container = unknown.stream().filter(FileKinds::isContainer).findFirst().orElse(null);
    if (container != null
        && !known.isEmpty()
        && known.stream()
            .allMatch(
                file ->
                    !file.isStream()
                        && isPlainJson(file)
                        && FileKinds.mayBeDocument(file)
                        && FileKinds.isOneObject(file))) {
      throw stray(
          container,
          Message.of(
              " may hold the rows, in a format that Divvy does not read, and ",
              known.iterator().next().name(),
              " may only describe them; convert it, or give ",
              Option.FORMAT.with("jsonl"),
              " if the JSON is the data"));
    }
  }

  private static BadFileException stray(InputFile file, Message fault) {
    return new BadFileException(
        BadFileException.Kind.SCHEMA_MISMATCH, file.name(), Message.of(file.name(), fault));
  }

  private static boolean isPlainJson(InputFile file) {
    return Suffix.of(file.name()).filter(suffix -> suffix.data().equals(".json")).isPresent();
  }

  /** Without the user's word, all files must say by themselves that they have one format. */
  private static Set<InputFile> found(
      Map<InputFile, FileFormat> known, List<InputFile> unknown, boolean isAlone) {
    if (isAlone && known.isEmpty()) {
      InputFile file = unknown.get(0);
      throw new BadInputException(
          Message.of(
              file.name().equals(InputFile.STANDARD) ? "standard input" : file.name(),
              " has no suffix that names its format; give ",
              Option.FORMAT,
              " one of ",
              FileFormats.names()));
    } else if (known.isEmpty()) {
      return Set.of();
    }
    Map<FileFormat, Long> counts =
        known.values().stream()
            .collect(Collectors.groupingBy(own -> own, LinkedHashMap::new, Collectors.counting()));
    FileFormat format = Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    InputFile first =
        known.keySet().stream()
            .filter(file -> format.equals(known.get(file)))
            .findFirst()
            .orElseThrow();
    known.forEach(
        (file, other) -> {
          if (!other.equals(format)) {
            throw stray(
                file,
                Message.of(
                    " is ",
                    other,
                    " and ",
                    first.name(),
                    " is ",
                    format,
                    "; read one format at a time, with ",
                    Option.FORMAT,
                    " or a glob"));
          }
        });
    InputFile model =
        known.keySet().stream().filter(file -> file.size() > 0).findFirst().orElse(first);
    for (InputFile file : unknown) {
      if (mayHoldRows(file, model, format)) {
        throw stray(
            file,
            Message.of(
                " may hold rows, and has no suffix that names its format; ",
                format.traits().storesTypes()
                    ? "it is not " + format + ", so"
                    : Message.of("give ", Option.FORMAT.with(format), " to read it too, or"),
                " leave it out with a glob, or by starting its name with _"));
      }
    }
    return known.keySet();
  }

  private static boolean mayHoldRows(InputFile file, InputFile model, FileFormat format) {
    return file.isStream()
        || (file.size() > 0
            && (FileKinds.isNamedLikePart(file)
                || (!model.isStream() && format.resembles(file, model))));
  }

  /** The user's word goes for a file that they named, and for a folder of odd suffixes. */
  private static Set<InputFile> declared(
      Map<InputFile, FileFormat> known,
      List<InputFile> unknown,
      FileFormat format,
      Predicate<InputFile> isNamed) {
    Set<InputFile> data = new LinkedHashSet<>();
    known.forEach(
        (file, own) -> {
          if (own.equals(format)) {
            data.add(file);
          }
        });
    unknown.stream()
        .filter(FileKinds::isNamedLikePart)
        .filter(file -> file.size() > 0 || !format.traits().storesTypes())
        .forEach(data::add);
    InputFile model = data.stream().filter(file -> file.size() != 0).findFirst().orElse(null);
    boolean areAllOdd = data.isEmpty();
    known.keySet().stream().filter(file -> areAllOdd || isNamed.test(file)).forEach(data::add);
    unknown.stream()
        .filter(
            file ->
                areAllOdd
                    || isNamed.test(file)
                    || (model != null && mayHoldRows(file, model, format)))
        .forEach(data::add);
    return data;
  }
}
