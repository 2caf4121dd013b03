package dev.divvy.benchmarks;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The folder in which the tools run. It keeps the datasets of one scale from run to run, and one
 * output at a time. Only one benchmark can have it open.
 */
final class Workspace implements AutoCloseable {
  /** The name of the folder that tools write in. */
  static final String OUTPUT = "out";

  private final Path root;
  private final double scale;
  private final FileChannel lock;
  private final Stopwatch stopwatch;

  Workspace(Path data, BigDecimal scale) throws IOException, InterruptedException {
    String name = "scale-" + scale.stripTrailingZeros().toPlainString();
    this.root = Files.createDirectories(data.toAbsolutePath().resolve(name));
    this.scale = scale.doubleValue();
    this.stopwatch = new Stopwatch(root);
    this.lock = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new IOException("Another benchmark is running in " + root);
    }
  }

  /**
   * The files of a dataset, generated on first use. It gets its name only once it is whole and on
   * disk, so an interrupted attempt is never taken for it.
   */
  DataFiles input(Dataset dataset, Commands commands) throws IOException, InterruptedException {
    Path folder = root.resolve(dataset.folder);
    if (!Files.exists(folder)) {
      System.err.println("Generating " + folder);
      Path staged = generate(dataset, commands);
      sync();
      Files.move(staged, folder, ATOMIC_MOVE);
    }
    return DataFiles.under(folder);
  }

  /** Runs a command, with no earlier output left and no earlier write still on its way to disk. */
  Stopwatch.Reading run(List<String> command) throws IOException, InterruptedException {
    return run(command, Stopwatch.Clock.REAL);
  }

  Stopwatch.Reading run(List<String> command, Stopwatch.Clock clock)
      throws IOException, InterruptedException {
    emptyOutput();
    sync();
    return stopwatch.time(command, clock);
  }

  /** What the last command printed. */
  String printed() throws IOException {
    return stopwatch.printed();
  }

  /** What the last command wrote. */
  DataFiles output() throws IOException {
    return DataFiles.under(root.resolve(OUTPUT));
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      emptyOutput();
    }
  }

  /** Writes a dataset where outputs go, and returns its folder. */
  private Path generate(Dataset dataset, Commands commands)
      throws IOException, InterruptedException {
    Path output = root.resolve(OUTPUT);
    return switch (dataset) {
      case CSV_PARTS -> {
        LineItemCsv.writeParts(scale, emptyOutput());
        yield output;
      }
      case CSV_WHOLE -> {
        LineItemCsv.writeWhole(scale, emptyOutput());
        yield output;
      }
      case PARQUET_PARTS -> {
        input(Dataset.CSV_WHOLE, commands);
        run(commands.spark(Dataset.CSV_WHOLE, LineItemParquet.SPARK_SQL));
        yield output.resolve(LineItemParquet.TABLE);
      }
      case CSV_QUOTED -> derive(Dataset.CSV_WHOLE, Variations.QUOTED, commands);
      case CSV_WIDE -> derive(Dataset.CSV_WHOLE, Variations.WIDE, commands);
      case CSV_GZIP -> derive(Dataset.CSV_WHOLE, Variations.GZIP, commands);
      case PARQUET_NESTED -> derive(Dataset.PARQUET_PARTS, Variations.NESTED, commands);
      case PARQUET_WHOLE -> derive(Dataset.PARQUET_PARTS, Variations.WHOLE, commands);
      case PARQUET_TINY -> derive(Dataset.PARQUET_WHOLE, Variations.TINY, commands);
      case PARQUET_WIDE -> derive(Dataset.PARQUET_WHOLE, Variations.WIDE_PARQUET, commands);
      case PARQUET_MIXED -> derive(Dataset.PARQUET_WHOLE, Variations.MIXED, commands);
      case CSV_MIXED, JSONL_MIXED ->
          derive(Dataset.PARQUET_MIXED, Variations.inParts(dataset.format), commands);
      case JSONL_PARTS, JSONL_GZIP ->
          derive(Dataset.PARQUET_NESTED, Variations.halfInParts(dataset.format), commands);
      default -> {
        run(commands.duckDb(requireNonNull(dataset.shape).script(scale, dataset.format)));
        yield output;
      }
    };
  }

  /** DuckDB writes many files by putting each in a folder of its own, which is undone here. */
  private Path derive(Dataset from, String sql, Commands commands)
      throws IOException, InterruptedException {
    input(from, commands);
    run(commands.duckDb(from, from.format, sql));
    Path output = root.resolve(OUTPUT);
    for (Path file : output().paths()) {
      Path folder = requireNonNull(file.getParent());
      if (!folder.equals(output)) {
        Files.move(
            file,
            output.resolve(
                folder.getFileName().toString().replace('=', '-') + "-" + file.getFileName()));
        folder.toFile().delete();
      }
    }
    return output;
  }

  private Path emptyOutput() throws IOException {
    Path output = Files.createDirectories(root.resolve(OUTPUT));
    MoreFiles.deleteDirectoryContents(output, RecursiveDeleteOption.ALLOW_INSECURE);
    return output;
  }

  private void sync() throws IOException, InterruptedException {
    stopwatch.time(List.of("sync"));
  }
}
