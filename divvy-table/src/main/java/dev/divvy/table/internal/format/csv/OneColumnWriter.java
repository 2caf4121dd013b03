package dev.divvy.table.internal.format.csv;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextBuilder;
import dev.divvy.table.internal.format.text.TextWriter;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes CSV of one column, in which a null would be an empty line. pandas, pyarrow and Spark pass
 * over such lines, so a null is written as {@code ""}.
 *
 * <p>That is also how an empty string is written, and only the header tells the two apart: under a
 * quoted one, {@code ""} is null. So each file's rows are held until the first of either shows
 * which header it needs. A file cannot have both. Until they are written, nulls are empty lines.
 *
 * @param usual writes a file that has neither
 * @param forNulls writes a file with nulls, if the dialect allows one
 * @param forEmptyStrings writes a file with empty strings, if the header allows one
 */
record OneColumnWriter(
    TextWriter usual, @Nullable TextWriter forNulls, @Nullable TextWriter forEmptyStrings)
    implements FormatWriter.Copying {
  private static final byte[] QUOTES = {CsvSyntax.QUOTE, CsvSyntax.QUOTE};

  /** What {@code ""} stands for in a file. */
  private enum Empty {
    NULL,
    STRING
  }

  @Override
  public Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
    return usual.encode(blocks, task);
  }

  @Override
  public RowBatch encode(RowBatch batch, Task task) {
    return usual.encode(batch, task);
  }

  @Override
  public void write(Cursor<Block<RowRef>> encoded, Sink sink, Task task) {
    NullWriter spelling = new NullWriter();
    Cursor<Block<RowRef>> spelled = load(encoded).map(spelling::apply);
    try (SpillableBuffer buffer = task.openBuffer()) {
      List<Block<RowRef>> held = new ArrayList<>();
      for (Block<RowRef> next; spelling.seen == null && (next = spelled.next()) != null; ) {
        held.add(buffer.keep(next));
      }
      spelling.writer.write(
          spelling.seen == null ? Cursor.over(held) : spelled.after(held), sink, task);
    }
  }

  private static Cursor<TextBatch> load(Cursor<Block<RowRef>> encoded) {
    return encoded.flatMap(block -> block.load().map(TextBatch.class::cast));
  }

  /** Spells the nulls of one file, and finds the writer that the file needs. */
  private final class NullWriter {
    @Nullable Empty seen;
    TextWriter writer = usual;

    Block<RowRef> apply(TextBatch batch) {
      boolean hasNulls = false;
      boolean quotes = ((CsvSyntax) batch.syntax()).escape() != CsvSyntax.NO_QUOTING;
      for (int row = 0; row < batch.rows(); row++) {
        int length = batch.end(row) - batch.start(row);
        if (length == 0) {
          hasNulls = true;
          meet(Empty.NULL, forNulls);
        } else if (length == 2 && quotes && batch.data()[batch.start(row)] == CsvSyntax.QUOTE) {
          meet(Empty.STRING, forEmptyStrings);
        }
      }
      return hasNulls ? withQuotedNulls(batch) : batch;
    }

    private void meet(Empty kind, @Nullable TextWriter needed) {
      if (needed == null || (seen != null && seen != kind)) {
        throw new BadInputException(
            "the output has only one column, so "
                + (kind == Empty.NULL && needed == null
                    ? "a null needs quotes, and the input's dialect has none"
                    : "a null is written as \"\", and an empty string could not be told from one")
                + "; keep a second column, or write JSON Lines or Parquet");
      }
      seen = kind;
      writer = needed;
    }
  }

  private static TextBatch withQuotedNulls(TextBatch batch) {
    TextBuilder out =
        new TextBuilder(batch.syntax(), batch.rows(), batch.bytes() + 2L * batch.rows());
    for (int row = 0; row < batch.rows(); row++) {
      if (batch.end(row) == batch.start(row)) {
        out.write(QUOTES);
      }
      out.write(batch.data(), batch.start(row), batch.end(row) - batch.start(row));
      out.endRecord();
    }
    return out.build();
  }

  @Override
  public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
    return Stream.of(forNulls, forEmptyStrings)
        .filter(writer -> writer != null && writer.hasHeaderOf(file))
        .findFirst()
        .orElse(usual)
        .readBack(file, task);
  }

  @Override
  public boolean omitsHeader() {
    return usual.omitsHeader();
  }
}
