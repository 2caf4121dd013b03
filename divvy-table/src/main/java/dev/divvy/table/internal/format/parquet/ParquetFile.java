package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * An input file. It keeps a few numbers for each row group, since 100,000 footers would not fit in
 * memory. Whoever reads a row group first reads its part of the footer again.
 */
final class ParquetFile extends DeclaredFile {
  static final byte[] MAGIC = {'P', 'A', 'R', '1'};

  private static final Pattern OLD_WRITER = Pattern.compile("parquet-mr( version 1\\.[0-7]\\..*)?");

  /**
   * One row group.
   *
   * @param firstRow the rows of the file before it
   * @param sharesPrefixes as {@link ChunkMeta#sharesPrefixes}, of any chunk
   * @param metaOffset where in the file the footer describes it
   */
  record Group(
      long firstRow,
      int rows,
      long bytes,
      long decompressedBytes,
      long entries,
      boolean sharesPrefixes,
      long metaOffset,
      int metaLength)
      implements Serializable {
    /** Whether so many of its rows are enough for engines to scan them well. */
    boolean isLarge(int some) {
      return some >= 100_000
          || share(bytes, some) >= 16 << 20
          || share(decompressedBytes, some) >= 128 << 20;
    }

    long share(long amount, int some) {
      return (long) ((double) amount * some / Math.max(1, rows));
    }
  }

  final List<Group> groups;

  /** Whether its writer is recent enough for each page to stand alone. */
  final boolean isTrusted;

  /** That of its first chunk. */
  final @Nullable CompressionCodec codec;

  private final byte[] orders;

  private final @Nullable String spillFolder;

  ParquetFile(FileMeta footer, ParquetSchema schema) {
    this(footer, schema, null);
  }

  /** Takes the folder for pages that do not fit the heap, or null for the system's own. */
  ParquetFile(FileMeta footer, ParquetSchema schema, @Nullable String spillFolder) {
    super(footer.input, schema);
    this.spillFolder = spillFolder;
    this.orders = footer.orders;
    this.isTrusted =
        !footer.createdBy.startsWith("parquet-mr")
            || !OLD_WRITER.matcher(footer.createdBy).matches();
    List<Group> all = new ArrayList<>();
    long rows = 0;
    for (RowGroupMeta group : footer.groups) {
      all.add(summarize(group, rows, footer.offset + group.from));
      rows += group.rows;
    }
    this.groups = List.copyOf(all);
    this.codec =
        all.isEmpty() || schema.leaves.isEmpty() ? null : footer.groups.get(0).chunks.get(0).codec;
  }

  private Group summarize(RowGroupMeta group, long firstRow, long metaOffset) {
    if (group.rows < 0 || group.chunks.size() != schema.leaves.size()) {
      throw corrupt("a row group does not match the schema");
    } else if (group.rows > Integer.MAX_VALUE) {
      throw new BadInputException(
          input.name()
              + " has a row group of more than "
              + Amounts.count(Integer.MAX_VALUE, "row")
              + ", the limit");
    }
    long bytes = 0;
    long decompressed = 0;
    long entries = 0;
    boolean sharesPrefixes = false;
    for (int leaf = 0; leaf < group.chunks.size(); leaf++) {
      ChunkMeta chunk = group.chunks.get(leaf);
      if (!chunk.path.isEmpty() && !chunk.path.endsWith(input.fileName())) {
        throw new BadInputException(
            input.name() + " only points to rows in other files; read those");
      } else if (chunk.type != schema.leaves.get(leaf).node().physical().getValue()) {
        throw corrupt("a column does not match the schema");
      }
      bytes += chunk.bytes;
      decompressed += chunk.decompressedBytes;
      entries += chunk.entries;
      sharesPrefixes |= chunk.sharesPrefixes;
    }
    return new Group(
        firstRow,
        (int) group.rows,
        bytes,
        decompressed,
        entries,
        sharesPrefixes,
        metaOffset,
        group.to - group.from);
  }

  /** Reads what the footer says of a row group, which must be what it said before. */
  RowGroupMeta metaOf(Group group, byte[] bytes, int at) {
    try {
      RowGroupMeta meta = new RowGroupMeta(new ThriftReader(bytes, at));
      Group now = summarize(meta, group.firstRow(), group.metaOffset());
      if (now.rows() == group.rows() && now.bytes() == group.bytes()) {
        return meta;
      }
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      // It parsed before.
    }
    throw input.changed();
  }

  byte[] read(RangeInput opened, long position, int length) {
    return read(input, opened, position, length);
  }

  static byte[] read(InputFile input, RangeInput opened, long position, int length) {
    if (position < 0 || length < 0 || position + length > input.size()) {
      throw corrupt(input, "its footer points outside the file");
    }
    byte[] bytes = new byte[length];
    input.readFully(opened, position, ByteBuffer.wrap(bytes));
    return bytes;
  }

  Path spillFolder() {
    return Path.of(spillFolder != null ? spillFolder : System.getProperty("java.io.tmpdir"));
  }

  @Override
  boolean reaches(int leaf, int def) {
    return groups.stream().anyMatch(group -> EmptyColumns.reaches(this, group, leaf, def));
  }

  @Override
  Map<List<String>, Categories> categories(
      LogicalField root, Map<List<String>, Boolean> categoricals) {
    return CategoryReader.read(this, root, categoricals);
  }

  @Override
  long rows() {
    return groups.isEmpty()
        ? 0
        : groups.get(groups.size() - 1).firstRow() + groups.get(groups.size() - 1).rows();
  }

  /**
   * The order of a leaf's statistics. Null if none is stated, or one that this release does not
   * know.
   */
  ColumnOrder.@Nullable _Fields orderOf(int leaf) {
    return statesOrderOf(leaf) ? ColumnOrder._Fields.findByThriftId(orders[leaf]) : null;
  }

  boolean statesOrderOf(int leaf) {
    return leaf < orders.length;
  }

  BadInputException unreadableFooter() {
    return corrupt("its footer cannot be read");
  }

  BadInputException corrupt(String cause) {
    return corrupt(input, cause);
  }

  static BadInputException corrupt(InputFile input, String cause) {
    return input.isUnchanged()
        ? new BadFileException(
            BadFileException.Kind.CORRUPT_FILE,
            input.name(),
            input.name() + " is corrupt: " + cause + "; fetch or write it again")
        : input.changed();
  }
}
