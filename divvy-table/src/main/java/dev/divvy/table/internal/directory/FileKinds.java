package dev.divvy.table.internal.directory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.table.internal.format.text.FirstLines;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What a file is, where its suffix does not say or may mislead. */
final class FileKinds {

  /** Notes for people, and the markers that some S3 clients leave for folders. */
  private static final Pattern NOTE = Pattern.compile("(?i)readme.*|licen[cs]e.*|.*_\\$folder\\$");

  /** The last suffixes of files that are still being written, of copies, and of checksums. */
  private static final Pattern COMPANION =
      Pattern.compile(
          "(?i)\\.(te?mp|inprogress|pending|part|partial|filepart|crdownload|_COPYING_|swp|lock"
              + "|bak|backup|old|orig|crc|md5|sha\\d*|metadata)");

  /** How engines name the parts of a table, and a data file's name with something after it. */
  private static final Pattern PART =
      Pattern.compile(
          "(?i)part-\\d.*|\\d{6}_\\d+.*|[^.]*\\d[^.]*(\\.(gz|gzip|zstd?|bz2|deflate|snappy|lz4|xz))?"
              + "|.*\\.(csv|tsv|jsonl|ndjson|json|parquet)\\.(\\d+|gz|gzip|zst|deflate|snappy|lz4|xz)");

  /** Formats in which engines keep the rows of a table, and which Divvy does not read. */
  private static final Pattern FOREIGN_TABLE =
      Pattern.compile(
          "(?i).*\\.(orc|avro|arrows?|feather|ipc|vortex|tfrecords?)(\\.(gz|zst|snappy|lz4))?");

  /** Workbooks, archives and the like, which may hold the rows or only describe them. */
  private static final Pattern CONTAINER =
      Pattern.compile(
          "(?i).*\\.(xls[xmb]?|ods|zip|tar|tgz|7z|xz|pkl|pickle|np[yz]|h5|hdf5?|nc|rds|rdata"
              + "|dta|sav|sas7bdat|dbf|db|sqlite3?|duckdb|safetensors|pt|bin|xml)(\\.gz)?");

  private static final Pattern DOCUMENT =
      Pattern.compile(
          "(?i)(.*[-_.])?(manifest|schema|metadata|datapackage|dataset_info|config)\\.json");

  private static final String ORC = "ORC";

  private static final Pattern LOCATION = Pattern.compile("\\w+://\\S+");

  private FileKinds() {}

  static boolean isNote(InputFile file) {
    return NOTE.matcher(file.fileName()).matches();
  }

  static boolean isCompanion(InputFile file) {
    String name = file.fileName();
    return name.endsWith("~")
        || COMPANION.matcher(name.substring(Math.max(0, name.lastIndexOf('.')))).matches();
  }

  static boolean isForeignTable(InputFile file) {
    return file.size() != 0 && FOREIGN_TABLE.matcher(file.fileName()).matches();
  }

  /** By its suffix or, since Hive gives its files none, by the three letters at both its ends. */
  static boolean isOrc(InputFile file) {
    if (file.size() < 2 * ORC.length() + 1) {
      return file.size() != 0 && hasOrcSuffix(file);
    }
    return hasOrcSuffix(file)
        || (hasOrcAt(file, 0) && hasOrcAt(file, file.size() - ORC.length() - 1));
  }

  private static boolean hasOrcSuffix(InputFile file) {
    return file.fileName().toLowerCase(Locale.ROOT).endsWith(".orc");
  }

  private static boolean hasOrcAt(InputFile file, long position) {
    ByteBuffer bytes = ByteBuffer.allocate(ORC.length());
    try (RangeInput input = file.open()) {
      file.readFully(input, position, bytes);
      return bytes.flip().equals(ISO_8859_1.encode(ORC));
    } catch (BadFileException e) {
      return false; // Its writer has renamed it.
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  static boolean isContainer(InputFile file) {
    return file.size() != 0 && CONTAINER.matcher(file.fileName()).matches();
  }

  static boolean isNamedLikePart(InputFile file) {
    return PART.matcher(file.fileName()).matches();
  }

  /** A list of a table's files, as Redshift writes one in JSON, and Athena one a line. */
  static boolean isManifest(InputFile file) {
    if (!file.fileName().toLowerCase(Locale.ROOT).contains("manifest") || file.isStream()) {
      return false;
    }
    List<String> lines = FirstLines.of(file, 2);
    return (Suffix.of(file.name()).isEmpty() && isOneObject(file))
        || (!lines.isEmpty() && lines.stream().allMatch(LOCATION.asMatchPredicate()));
  }

  /** Whether a {@code .json} file may be a document, to judge by its name alone. */
  static boolean mayBeDocument(InputFile file) {
    String name = file.fileName().replaceFirst("\\.bz2$", "");
    return name.chars().noneMatch(Character::isDigit)
        || isNamedLikeDocument(file)
        || name.contains("manifest");
  }

  static boolean isNamedLikeDocument(InputFile file) {
    return DOCUMENT.matcher(file.fileName()).matches();
  }

  static boolean isArray(InputFile file) {
    return FirstLines.of(file, 1).stream().anyMatch(line -> line.stripLeading().startsWith("["));
  }

  /** Whether all of a file is one JSON object, on one line or on several. */
  static boolean isOneObject(InputFile file) {
    List<String> lines = FirstLines.of(file, 2);
    if (lines.isEmpty()
        || !lines.get(0).stripLeading().startsWith("{")
        || (lines.size() > 1 && JsonValues.parse(lines.get(0)) != null)) {
      return false;
    }
    return JsonValues.parse(FirstLines.record(file)) != null;
  }
}
