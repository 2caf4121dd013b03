package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnOrder;
import org.jspecify.annotations.Nullable;

/** Reads Parquet files. It reads every footer at once, and no page until rows are needed. */
final class ParquetReader extends FooterReader implements FormatReader.Statistics {
  /** A file with this many small row groups would be read faster with them joined. */
  private static final int MANY_SMALL_GROUPS = 3;

  /** Takes the schema that the files' table declares, if it has one. */
  ParquetReader(FileFormat.ReadRequest request, @Nullable TableMapping mapping) {
    super(request, Footers.PARQUET, mapping);
  }

  private Stream<ParquetFile> files() {
    return footers.files.stream().map(footer -> (ParquetFile) footer.file());
  }

  @Override
  public Contents contents() {
    return footers.totals.toContents();
  }

  @Override
  public boolean hasLayout(FormatOptions asked) {
    RowGroupSpec wanted = RowGroupSpec.of(asked);
    RowGroupIndexes required = new RowGroupIndexes();
    required.require(wanted.bloomFilters(), List.of(), schema());
    RowGroupSize size = new RowGroupSize(wanted.size(), false);
    return files()
        .allMatch(
            file ->
                size.describes(file.groups)
                    && new FileMeta(file.input)
                        .groups.stream()
                            .allMatch(group -> required.areIn(group, file.schema, schema())));
  }

  @Override
  boolean hasTotalOrder() {
    if (footers.files.isEmpty()) {
      return false;
    }
    ParquetFile first = (ParquetFile) footers.files.get(0).file();
    return IntStream.range(0, first.schema.leaves.size())
        .anyMatch(leaf -> first.orderOf(leaf) == ColumnOrder._Fields.IEEE_754__TOTAL__ORDER);
  }

  @Override
  public Compression compression() {
    return files()
        .map(file -> file.codec)
        .filter(Objects::nonNull)
        .findFirst()
        .map(Codecs::compressionOf)
        .orElse(Compression.SNAPPY);
  }

  @Override
  public Cursor<Block<RowRef>> read(Split split, Task task) {
    int index = split.file();
    ParquetFile file = (ParquetFile) footers.files.get(index).file();
    int small = 0;
    for (ParquetFile.Group group : file.groups) {
      small += group.isLarge(group.rows()) ? 0 : 1;
    }
    if (small >= MANY_SMALL_GROUPS && 2 * small > file.groups.size() + 1) {
      task.note(
          index,
          new Finding(
              Finding.Kind.SMALL_ROW_GROUPS,
              file.input.name()
                  + " has "
                  + Amounts.count(small, "row group")
                  + " of under 100,000 rows and 16 MB",
              Remedy.REWRITE));
    }
    return blocksOf(file, viewOf(index));
  }

  static Cursor<Block<RowRef>> blocksOf(ParquetFile file, ParquetMapping view) {
    List<Block<RowRef>> blocks = new ArrayList<>();
    for (ParquetFile.Group group : file.groups) {
      if (group.rows() > 0) {
        blocks.add(new RowGroupRef(file, group, 0, group.rows(), view));
      }
    }
    return Cursor.over(blocks);
  }
}
