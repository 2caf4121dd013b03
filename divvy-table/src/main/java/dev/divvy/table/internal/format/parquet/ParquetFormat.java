package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Apache Parquet. */
public final class ParquetFormat extends FileFormat {
  public ParquetFormat() {
    super(
        "parquet",
        List.of(".parquet", ".parq"),
        new Traits(false, false, true, Compression.SNAPPY));
  }

  @Override
  public FormatReader reader(ReadRequest request) {
    return new ParquetReader(
        request.files(), request.options().unionByName(), request.storedKeys(), request.runner());
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    return new ParquetWriter(
        request.columns().get(),
        request.inputs(),
        new ParquetWriter.Options(
            request.compression(),
            request.options().compression() == null,
            !request.isAsRead(),
            request.options().inPlace(),
            request.options().rowGroups(),
            request.order()));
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
    return new ColumnBounds(paths)::read;
  }

  @Override
  public List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    return SchemaSets.of(request, damaged);
  }
}
