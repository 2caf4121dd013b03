package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Apache Parquet. */
public final class ParquetFormat extends FileFormat
    implements FileFormat.ForTables, FileFormat.Statistics {
  /** Null unless the files are those of a table that declares its columns. */
  private final @Nullable TableMapping mapping;

  public ParquetFormat() {
    this(null);
  }

  private ParquetFormat(@Nullable TableMapping mapping) {
    super(
        "parquet",
        List.of(".parquet", ".parq"),
        new Traits(false, false, true, Compression.SNAPPY));
    this.mapping = mapping;
  }

  @Override
  public ParquetFormat withSchema(TableSchema schema) {
    return new ParquetFormat(new TableMapping(schema));
  }

  @Override
  public FormatReader reader(ReadRequest request) {
    return new ParquetReader(request, mapping);
  }

  @Override
  public Cursor<Block<RowRef>> readAlone(InputFile file, @Nullable TableSchema schema) {
    TableMapping wanted = schema == null ? requireNonNull(mapping) : new TableMapping(schema);
    Footers one = new Footers(wanted);
    one.addParquet(file, Set.of());
    return ParquetReader.blocksOf(
        (ParquetFile) one.files.get(0).file(),
        JoinedFiles.ofDeclared(one, wanted, List.of(Map.of())).views().get(0));
  }

  @Override
  public List<Column> columnsOf(InputFile file) {
    return new FileMeta(file).parseSchema().batchFields().stream().map(Field::column).toList();
  }

  @Override
  public void writeAlone(List<Column> columns, Cursor<Block<RowRef>> rows, Sink sink) {
    RowGroupSpec usual = RowGroupSpec.of(FormatOptions.NONE);
    ParquetWriter.Options options =
        new ParquetWriter.Options(Compression.SNAPPY, false, true, false, false, usual, null);
    new ParquetWriter(columns, List.of(), null, options).write(rows, sink, new LoneTask());
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    return new ParquetWriter(
        request.columns().get(),
        request.inputs(),
        request.options().precedent(),
        new ParquetWriter.Options(
            request.compression(),
            request.options().compression() == null,
            !request.keepsColumns(),
            request.separatesKeys(),
            request.options().inPlace(),
            RowGroupSpec.of(request.options().formatOptions()),
            request.order()));
  }

  @Override
  public List<String> writeOptions() {
    return RowGroupSpec.OPTIONS;
  }

  @Override
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    return OptionalLong.of(new FileMeta(file).groups.stream().mapToLong(group -> group.rows).sum());
  }

  @Override
  public boolean hasSignature(InputFile file) {
    if (file.size() < 4) {
      return false;
    }
    try (InputStream in = file.openStream()) {
      // Text may start with the same letters, but no Thrift structure starts with another.
      return new String(in.readNBytes(5), ISO_8859_1)
          .matches("(?s)PAR[1E][^\\p{Alnum}\\p{Punct}\\s]");
    } catch (NoSuchFileException e) {
      return false; // Its writer has renamed it.
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  @Override
  public Function<InputFile, List<Optional<ColumnBatch>>> boundsReader(List<List<String>> paths) {
    return new ColumnBounds(paths, mapping)::read;
  }

  @Override
  public List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    return SchemaSets.of(request, Footers.PARQUET, mapping, damaged);
  }
}
