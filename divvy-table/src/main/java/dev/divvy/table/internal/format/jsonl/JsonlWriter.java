package dev.divvy.table.internal.format.jsonl;

import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.JsonPrinter;
import dev.divvy.table.internal.format.text.Encoding;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextBuilder;
import dev.divvy.table.internal.format.text.TextWriter;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Concat;
import dev.divvy.table.internal.vector.JsonStrings;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes JSON Lines. A record that was read as JSON keeps its bytes. */
final class JsonlWriter implements TextWriter.Converter {

  private final JsonlSyntax syntax;
  private final Projection columns;
  private final List<String> labels = new ArrayList<>();

  private JsonlWriter(JsonlSyntax syntax, List<Column> columns) {
    this.syntax = syntax;
    this.columns = Projection.all(columns);
    columns.forEach(column -> labels.add(JsonPrinter.label(labels.size(), column.name())));
  }

  /**
   * Makes an encoder.
   *
   * @param columns of any rows that are not JSON already
   * @param input what the rows were read by, if anything
   */
  static FormatWriter create(
      List<Column> columns, @Nullable FormatReader input, Compression compression) {
    LineEnd lineEnd = input instanceof JsonlReader json ? json.lineEnd() : LineEnd.LF;
    if (!(input instanceof JsonlReader)) {
      ColumnNames.requireDistinct(columns, "a JSON object");
    }
    return new TextWriter(
        new JsonlWriter(new JsonlSyntax(lineEnd), columns),
        new byte[0],
        Encoding.PLAIN_UTF_8,
        compression);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public boolean accepts(Syntax other) {
    return syntax.equals(other);
  }

  @Override
  public TextBatch convert(RowBatch batch, Task task) {
    if (batch instanceof TextBatch text && text.syntax() instanceof JsonlSyntax) {
      task.note(
          0,
          new Finding(Finding.Kind.RE_ENCODED, "line ends were changed to match the first file's"));
      return withLineEnds(text);
    }
    return write(batch.decode(columns));
  }

  private TextBatch withLineEnds(TextBatch batch) {
    TextBuilder out = new TextBuilder(syntax, batch.rows(), batch.bytes());
    for (int row = 0; row < batch.rows(); row++) {
      out.write(batch.data(), batch.start(row), batch.end(row) - batch.start(row));
      out.endRecord();
    }
    return out.build();
  }

  private TextBatch write(ColumnBatch values) {
    // Escapes could fill the heap before the finished record is refused.
    if (values.bytes() >= Syntax.MAX_RECORD_BYTES / 2) {
      TextWriter.requireReadable(JsonStrings.longestRow(values));
    }
    List<Concat.Part> members = new ArrayList<>();
    labels.forEach(label -> members.add(JsonPrinter.part(label, values, members.size())));
    return TextBatch.join(syntax, members, members.isEmpty() ? "{}" : "}", values.rows());
  }
}
