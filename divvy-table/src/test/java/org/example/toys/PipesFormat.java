package org.example.toys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A toy format of text columns: a line of names, and then a line for each row. */
public class PipesFormat extends FileFormat {
  public PipesFormat() {
    super("pipes", List.of(".pipes"), new Traits(false, false, false, null));
  }

  @Override
  public FormatReader reader(ReadRequest request) {
    return new Reader(request.inputs());
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    return new Writer(request.columns().get());
  }

  private static List<String[]> lines(InputFile file) {
    try {
      return file.path().readText().lines().map(line -> line.split("\\|", -1)).toList();
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  private record Reader(List<InputFile> files) implements FormatReader {
    @Override
    public List<Column> knownColumns() {
      return Arrays.stream(lines(files.get(0)).get(0))
          .map(name -> new Column(name, Type.STRING))
          .toList();
    }

    @Override
    public Compression compression() {
      return Compression.NONE;
    }

    @Override
    public Cursor<Block<RowRef>> read(Split split, Task task) {
      int file = split.file();
      List<String[]> rows = lines(files.get(file)).stream().skip(1).toList();
      List<Field> fields = knownColumns().stream().map(Field::of).toList();
      List<List<Vector>> columns = new ArrayList<>();
      for (Field field : fields) {
        Shredder values = new Shredder(field, rows.size());
        rows.forEach(row -> values.add(row[columns.size()], RowBatch.Places.UNKNOWN, 0));
        columns.add(values.build());
      }
      return Cursor.of(new ColumnBatch(fields, columns, rows.size(), RowBatch.Places.UNKNOWN));
    }
  }

  private record Writer(List<Column> columns) implements FormatWriter {
    @Override
    public void write(Cursor<Block<RowRef>> blocks, Sink sink, Task task) {
      sink.append(line(columns.stream().map(Column::name).toList()));
      blocks
          .flatMap(Projection.all(columns)::decode)
          .drain(
              batch ->
                  IntStream.range(0, batch.rows())
                      .forEach(row -> sink.append(line(batch.values(row)))));
    }

    private static byte[] line(List<?> values) {
      return values.stream()
          .map(String::valueOf)
          .collect(Collectors.joining("|", "", "\n"))
          .getBytes(UTF_8);
    }

    @Override
    public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
      return new Reader(List.of(file)).read(Split.whole(0), task);
    }
  }
}
