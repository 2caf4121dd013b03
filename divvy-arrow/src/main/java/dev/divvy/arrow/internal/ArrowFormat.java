package dev.divvy.arrow.internal;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillFile;
import dev.divvy.table.internal.format.parquet.ArrowTypedFormat;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Arrow IPC. It reads files and streams under any of its suffixes. */
public final class ArrowFormat extends ArrowTypedFormat {
  private static final String STREAM_SUFFIX = ".arrows";

  /** For {@link java.util.ServiceLoader}. */
  public ArrowFormat() {
    super("arrow", List.of(".arrow", ".feather", STREAM_SUFFIX, ".ipc"), Compression.NONE);
  }

  @Override
  protected Opener opener(ReadRequest request) {
    return new FileOpener(request.runner());
  }

  /** It keeps one copy of a schema that many files have. */
  private static final class FileOpener implements Opener {
    /** It is needed for pipes, which are never read on a cluster. */
    private final transient Runner runner;

    private final @Nullable String spillFolder;
    private final Map<FileSchema, FileSchema> schemas = new ConcurrentHashMap<>();

    FileOpener(Runner runner) {
      this.runner = runner;
      this.spillFolder = runner.spillFolder().map(Path::toString).orElse(null);
    }

    @Override
    public IndexedFile open(InputFile file) {
      SpillFile copy =
          file.isStream() ? runner.copyOf(file, into -> Source.copy(file, into)) : null;
      return Indexer.index(
          new Source(file, copy, spillFolder),
          schema -> schemas.computeIfAbsent(schema, first -> first));
    }
  }

  /** Opens one file outside any request. */
  static ArrowFile open(InputFile file) {
    return Indexer.index(new Source(file, null, null), schema -> schema);
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    return new ArrowWriter(
        request, request.suffix() == null || request.suffix().equals(STREAM_SUFFIX));
  }

  @Override
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    return OptionalLong.of(open(file).rows());
  }

  @Override
  public boolean hasSignature(InputFile file) {
    if (file.size() < Indexer.MAGIC.length) {
      return false;
    }
    try (InputStream in = file.openStream()) {
      return Arrays.equals(in.readNBytes(Indexer.MAGIC.length), Indexer.MAGIC);
    } catch (NoSuchFileException e) {
      return false; // Its writer has renamed it.
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  @Override
  public Set<InputFile> leftOutAmong(List<InputFile> listed) {
    return HuggingFaceFolders.leftOutAmong(listed);
  }

  @Override
  public void requireNoManifest(InputFile file) {
    HuggingFaceFolders.requireOutside(file);
  }
}
