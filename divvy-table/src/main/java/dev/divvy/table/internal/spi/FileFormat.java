package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A way to store rows in a file. It is found by {@link ServiceLoader}, and chosen by its name or
 * its suffixes. Only a reader and a writer are needed. The interfaces inside the three types add
 * what some formats can do.
 */
public abstract class FileFormat implements Serializable {
  /**
   * All that other code may know about a format.
   *
   * @param isDelimited whether values are untyped text between delimiters
   * @param namesColumnsInRows whether each row names its own columns, so that finding all takes a
   *     pass
   * @param storesTypes whether a file states its columns' types, and holds rows in blocks
   * @param ownCompression its default, if it compresses inside its files; or else null
   */
  public record Traits(
      boolean isDelimited,
      boolean namesColumnsInRows,
      boolean storesTypes,
      @Nullable Compression ownCompression)
      implements Serializable {}

  /**
   * What is to be read.
   *
   * @param rejects where bad records go, or null to refuse them
   * @param storedKeys what {@link FormatReader.Metadata#declarationOf} gave for columns that have
   *     left the files
   */
  public record ReadRequest(
      List<DataFile> files,
      ReadSpec options,
      @Nullable Rejects rejects,
      List<StoredColumn> storedKeys,
      Runner runner) {
    /** The files without what their table says of them. */
    public List<InputFile> inputs() {
      return files.stream().map(DataFile::file).toList();
    }

    /**
     * The columns that come from outside the files: the keys of their folders, and their names. A
     * folder counts even where it is not read as a key, as in place.
     */
    public List<String> addedByScan() {
      Set<String> names = new LinkedHashSet<>();
      Set<Location> folders = new HashSet<>();
      for (DataFile data : files) {
        names.addAll(data.partition().columns());
        Location folder = data.file().isStream() ? null : data.file().path().parent();
        if (folder != null && folders.add(folder)) {
          names.addAll(PartitionValues.parse(List.of(folder.toString().split("/", -1))).columns());
        }
      }
      Stream.ofNullable(options.sourceColumn()).forEach(names::add);
      return List.copyOf(names);
    }
  }

  /**
   * What is to be written.
   *
   * @param columns may take a pass over the input
   * @param inputs what the rows were read by. The first one's dialect or schema is kept.
   * @param keepsColumns whether the rows are those of the one input, with just its columns
   * @param separatesKeys whether each file is for one key, and so must show nothing of the others
   * @param order what the rows have been sorted by; empty if they were clustered, and null if
   *     neither
   * @param suffix that of the files, such as {@code .ndjson}; or null if the bytes go to a pipe
   */
  public record WriteRequest(
      Supplier<List<Column>> columns,
      Compression compression,
      List<FormatReader> inputs,
      boolean keepsColumns,
      boolean separatesKeys,
      @Nullable List<SortColumn> order,
      WriteSpec options,
      @Nullable String suffix) {
    public @Nullable FormatReader firstInput() {
      return inputs.isEmpty() ? null : inputs.get(0);
    }
  }

  /** A format in which Delta Lake or Iceberg can keep their files. */
  public interface ForTables {
    /** The same format, where files are read as a table declares its columns. */
    FileFormat withSchema(TableSchema schema);

    /**
     * The rows of one small file, outside any job.
     *
     * @param schema as which it is read, or null for that of {@link #withSchema}
     */
    Cursor<Block<RowRef>> readAlone(InputFile file, @Nullable TableSchema schema);

    /** The columns that a file itself declares. */
    List<Column> columnsOf(InputFile file);

    /** Writes one file, outside any job. */
    void writeAlone(List<Column> columns, Cursor<Block<RowRef>> rows, Sink sink);
  }

  /** A format whose files state the bounds of their values. */
  public interface Statistics {
    /**
     * Reads the bounds of the columns at some paths. For each group of rows that has values, a
     * batch holds the least and then the greatest, or two nulls. One thread uses the result.
     */
    Function<InputFile, List<Optional<ColumnBatch>>> boundsReader(List<List<String>> paths);
  }

  private final String name;
  private final List<String> suffixes;
  private final Traits traits;

  /** Takes a name and suffixes in lower case, the usual suffix first. */
  protected FileFormat(String name, List<String> suffixes, Traits traits) {
    this.name = name;
    this.suffixes = suffixes;
    this.traits = traits;
  }

  public abstract FormatReader reader(ReadRequest request);

  public abstract FormatWriter writer(WriteRequest request);

  /** The names of the {@link FormatOptions} for its writer. A format that lacks one refuses it. */
  public List<String> writeOptions() {
    return List.of();
  }

  /**
   * Sorts files into the sets that can each be read as one table, by their tops or their footers
   * alone.
   *
   * @param damaged is told of each file that is in none
   */
  public List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    return List.of(request.inputs());
  }

  /**
   * The rows of a file about which the user has said nothing, as cheaply as they can be counted. It
   * is empty if this format cannot tell.
   *
   * @param hasHeader whether the file has one, if this format allows that
   */
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    return OptionalLong.empty();
  }

  /** Whether a file's first bytes prove that it has this format. */
  public boolean hasSignature(InputFile file) {
    return false;
  }

  /**
   * Whether a file with no suffix begins like one that has this format, and so may hold rows too.
   */
  public boolean resembles(InputFile file, InputFile model) {
    return false;
  }

  /**
   * The listed files that are no data, according to manifests of this format which lie among them.
   *
   * @throws BadInputException if those say that the files are not one table
   */
  public Set<InputFile> leftOutAmong(List<InputFile> listed) {
    return Set.of();
  }

  /** Refuses to change the folder of a file, if a manifest there lists the folder's files. */
  public void requireNoManifest(InputFile file) {}

  public final List<String> suffixes() {
    return suffixes;
  }

  public final Traits traits() {
    return traits;
  }

  /** Its name. */
  @Override
  public final String toString() {
    return name;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof FileFormat format && name.equals(format.name);
  }

  @Override
  public final int hashCode() {
    return name.hashCode();
  }
}
