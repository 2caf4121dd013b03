package org.example.toys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.schema.TypedFormat;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A toy format with types. Its first line has the columns, as in {@code id int|tags list<string>},
 * and each other line has a row's values as JSON.
 */
public class PipesFormat extends TypedFormat {
  public PipesFormat() {
    super("pipes", List.of(".pipes"), Compression.NONE);
  }

  @Override
  protected Head headOf(InputFile file) {
    return new Head(
        Arrays.stream(lines(file).get(0)).map(text -> Field.of(columnOf(text))).toList(),
        Compression.NONE,
        null);
  }

  @Override
  protected Cursor<ColumnBatch> batchesOf(InputFile file, Task task) {
    List<Field> fields = headOf(file).fields();
    List<String[]> rows = lines(file).stream().skip(1).toList();
    List<Field> spelled = fields.stream().map(field -> field.spelled(Storage.JSON)).toList();
    List<Vector> columns = new ArrayList<>();
    for (Field field : spelled) {
      VectorBuilder values = new VectorBuilder(field.leaves().get(0), rows.size(), 0);
      for (String[] row : rows) {
        byte[] json = row[columns.size()].getBytes(UTF_8);
        values.addRow(json, 0, json.length);
      }
      columns.add(values.build());
    }
    return Cursor.of(Cast.to(fields, ColumnBatch.ofLeaves(spelled, columns, rows.size())));
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    if (request.compression() != Compression.NONE) {
      throw new BadInputException("pipes cannot be compressed with " + request.compression());
    }
    List<Column> columns = request.columns().get();
    return new FormatWriter() {
      @Override
      public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
        return batchesOf(file, task).map(batch -> batch);
      }

      @Override
      public void write(Cursor<Block<RowRef>> blocks, Sink sink, Task task) {
        List<Field> spelled =
            columns.stream().map(column -> Field.of(column).spelled(Storage.JSON)).toList();
        sink.append(line(columns.stream().map(column -> column.name() + " " + column.type())));
        blocks
            .flatMap(Projection.all(columns)::decode)
            .drain(batch -> writeRows(Cast.to(spelled, batch), sink));
      }
    };
  }

  private static void writeRows(ColumnBatch json, Sink sink) {
    List<LeafCursor> columns = json.leaves().stream().map(LeafCursor::new).toList();
    for (int row = 0; row < json.rows(); row++) {
      sink.append(
          line(
              columns.stream()
                  .map(
                      value ->
                          value.next()
                              ? new String(value.bytes, value.start, value.end - value.start, UTF_8)
                              : "null")));
    }
  }

  private static byte[] line(Stream<String> cells) {
    return cells
        .map(cell -> cell.replace("|", "\\u007c"))
        .collect(Collectors.joining("|", "", "\n"))
        .getBytes(UTF_8);
  }

  private static List<String[]> lines(InputFile file) {
    try {
      return file.path().readText().lines().map(line -> line.split("\\|", -1)).toList();
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  private static Column columnOf(String text) {
    String[] words = text.split(" ", 2);
    return new Column(words[0], typeOf(words[1]));
  }

  private static Type typeOf(String text) {
    if (!text.endsWith(">")) {
      return TypeNames.parse(text);
    }
    List<String> parts = partsOf(text.substring(text.indexOf('<') + 1, text.length() - 1));
    return text.startsWith("list")
        ? new Type.ListOf(typeOf(parts.get(0)))
        : new Type.Struct(parts.stream().map(PipesFormat::columnOf).toList());
  }

  /** Splits a list at the commas that lie outside all angle brackets. */
  private static List<String> partsOf(String list) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int i = 0; i < list.length(); i++) {
      depth += list.charAt(i) == '<' ? 1 : list.charAt(i) == '>' ? -1 : 0;
      if (depth == 0 && list.startsWith(", ", i)) {
        parts.add(list.substring(start, i));
        start = i + 2;
      }
    }
    parts.add(list.substring(start));
    return parts;
  }
}
