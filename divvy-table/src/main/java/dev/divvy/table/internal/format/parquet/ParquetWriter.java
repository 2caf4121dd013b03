package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.block.Sized;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes Parquet. A column that was read from Parquet keeps its declaration exactly. */
final class ParquetWriter implements FormatWriter.Copying, FormatWriter.Statistics {
  /**
   * What a write asks of its Parquet files.
   *
   * @param keepsCodecs whether row groups that are copied may keep another compression
   * @param hasComputedRows whether rows may hold values that the inputs do not
   * @param separatesKeys as {@link FileFormat.WriteRequest#separatesKeys}
   * @param deletesInputs whether the output will be the only copy
   * @param order as {@link FileFormat.WriteRequest#order}
   */
  record Options(
      Compression compression,
      boolean keepsCodecs,
      boolean hasComputedRows,
      boolean separatesKeys,
      boolean deletesInputs,
      RowGroupSpec rowGroups,
      @Nullable List<SortColumn> order)
      implements Serializable {
    RowGroupSize rowGroupSize() {
      return new RowGroupSize(rowGroups.size(), order != null);
    }
  }

  private record Weighed(Block<RowRef> block, long bytes) implements Sized {}

  private final OutputFormat format;
  private final Projection columns;
  private final boolean isForTable;
  private final List<String> droppedKeys = new ArrayList<>();

  /**
   * Prepares to write rows of these columns.
   *
   * @param inputs what the rows were read by
   * @param precedent the files that the new ones have to be like, if any
   */
  ParquetWriter(
      List<Column> columns,
      List<FormatReader> inputs,
      @Nullable Precedent precedent,
      Options options) {
    this.columns = Projection.all(columns);
    this.isForTable = precedent != null && precedent.table() != null;
    this.format = OutputFormat.of(columns, inputs, precedent, options, droppedKeys::add);
  }

  /**
   * Text that still lies in its file stays there until it is written. Its size says as much about
   * the output's as that of its columns would, and it need not be held meanwhile.
   */
  @Override
  public Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
    return encodeUnless(
        block ->
            block instanceof RowGroupRef
                ? isEncoded(block)
                : block.kind() == null || isEncoded(block),
        blocks,
        block -> block,
        task);
  }

  /** Does what follows on the same thread, so that loaded rows wait in one queue and not in two. */
  private <R> Cursor<R> encodeUnless(
      Predicate<Block<RowRef>> stays,
      Cursor<Block<RowRef>> blocks,
      Function<Block<RowRef>, R> then,
      Task task) {
    Cursor<Block<RowRef>> small =
        blocks
            .map(this::asInTable)
            .flatMap(block -> stays.test(block) ? Cursor.of(block) : block.inPieces());
    return task.<Weighed, Cursor<R>>mapAhead(
            small.map(block -> new Weighed(block, Splicer.preparedBytes(block, task))),
            piece -> {
              if (stays.test(piece.block())) {
                return Cursor.of(then.apply(piece.block()));
              }
              Morsel<RowRef> parts = new Morsel<>(0, List.of(piece.block())).weighed();
              Cursor<R> encoded =
                  Cursor.over(parts.blocks())
                      .<RowBatch>flatMap(RowBatch::load)
                      .map(batch -> then.apply(encode(batch, task)));
              return parts.outgrows(piece.block().bytes())
                  ? encoded
                  : Cursor.over(encoded.toList());
            })
        .flatMap(results -> results);
  }

  /** A row group that lacks only a table's field ids can still be copied. */
  private Block<RowRef> asInTable(Block<RowRef> block) {
    return isForTable && block instanceof RowGroupRef ref
        ? new RowGroupRef(
            ref.file(), ref.group(), ref.from(), ref.rows(), ref.view().as(format.schema()))
        : block;
  }

  private boolean isEncoded(Block<RowRef> block) {
    return block instanceof RowGroupRef ref
        ? ref.view().schema().equals(format.schema())
        : ColumnBatch.hasFields(block, format.schema().batchFields());
  }

  @Override
  public RowBatch encode(RowBatch batch, Task task) {
    return isEncoded(batch)
        ? batch
        : Cast.to(format.schema().batchFields(), batch, columns, () -> {});
  }

  @Override
  public void write(Cursor<Block<RowRef>> encoded, Sink sink, Task task) {
    write(encoded, new FileWriter(format, sink, false), task);
  }

  @Override
  public FileStats writeWithStatistics(Cursor<Block<RowRef>> encoded, Sink sink, Task task) {
    FileWriter out = new FileWriter(format, sink, true);
    write(encoded, out, task);
    return out.statistics();
  }

  private void write(Cursor<Block<RowRef>> encoded, FileWriter out, Task task) {
    new Splicer(
            encodeUnless(
                this::isEncoded, encoded, block -> Splicer.prepare(block, format, task), task),
            out,
            task)
        .run();
    out.finish();
  }

  @Override
  public List<Finding> findings() {
    return OutputFormat.findingsOf(droppedKeys);
  }

  @Override
  public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
    FileMeta footer = new FileMeta(file);
    ParquetFile written = new ParquetFile(footer, footer.parseSchema());
    for (ParquetFile.Group group : written.groups) {
      try (RowGroupInput input = new RowGroupInput(written, group, 1)) {
        for (int leaf = 0; leaf < written.schema.leaves.size(); leaf++) {
          // Walking the pages checks their checksums, and their counts against the footer's.
          for (Pages pages = input.pages(leaf); pages.hasNext(); ) {
            pages.next();
          }
        }
      }
    }
    return ParquetReader.blocksOf(written, ParquetMapping.whole(written.schema, Map.of()));
  }
}
