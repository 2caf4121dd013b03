package dev.divvy.avro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.schema.FileMapping;
import dev.divvy.table.internal.schema.TypedFormat;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Apache Avro's object container files. */
public final class AvroFormat extends TypedFormat {
  /** For {@link java.util.ServiceLoader}. */
  public AvroFormat() {
    super("avro", List.of(".avro"), Compression.SNAPPY);
  }

  @Override
  protected Head headOf(InputFile file) {
    Header header = AvroFile.open(file).header;
    return new Head(header.schema().fields(), header.codec().compression, header);
  }

  @Override
  protected void requireOneMeaning(List<InputFile> files, List<Head> heads) {
    Meanings meanings = new Meanings();
    Set<AvroSchema> seen = new HashSet<>();
    for (int i = 0; i < files.size(); i++) {
      AvroSchema own = ((Header) requireNonNull(heads.get(i).source())).schema();
      Optional<String> conflict = seen.add(own) ? meanings.add(own.schema()) : Optional.empty();
      if (conflict.isPresent()) {
        String name = files.get(i).name();
        throw new BadFileException(
            BadFileException.Kind.SCHEMA_MISMATCH, name, "in " + name + ", " + conflict.get());
      }
    }
  }

  @Override
  protected Cursor<ColumnBatch> batchesOf(InputFile file, Task task) {
    return BlockRun.allOf(AvroFile.open(file), null).flatMap(BlockRun::decode);
  }

  @Override
  protected Cursor<Block<RowRef>> blocksOf(InputFile file, FileMapping mapping, Task task) {
    return BlockRun.allOf(AvroFile.open(file), mapping).map(run -> run);
  }

  @Override
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    long[] rows = {0};
    BlockRun.allOf(AvroFile.open(file), null).drain(run -> rows[0] += run.rows());
    return OptionalLong.of(rows[0]);
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    return new AvroWriter(request);
  }

  @Override
  public boolean hasSignature(InputFile file) {
    if (file.size() < 4) {
      return false;
    }
    try (InputStream in = file.openStream()) {
      return new String(in.readNBytes(4), ISO_8859_1).equals("Obj\1");
    } catch (NoSuchFileException e) {
      return false; // Its writer has renamed it.
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }
}
