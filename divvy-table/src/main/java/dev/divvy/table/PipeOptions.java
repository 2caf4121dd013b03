package dev.divvy.table;

import dev.divvy.table.internal.pipe.PipeSpec;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.option.Format;
import dev.divvy.table.type.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How {@link Table#pipe(List, PipeOptions)} talks to its program. An instance is immutable: each
 * method returns a changed copy.
 */
public final class PipeOptions {
  private final @Nullable FileFormat format;
  private final List<Column> schema;
  private final Map<String, String> environment;
  private final @Nullable String workDir;

  private PipeOptions(
      @Nullable FileFormat format,
      List<Column> schema,
      Map<String, String> environment,
      @Nullable String workDir) {
    this.format = format;
    this.schema = schema;
    this.environment = environment;
    this.workDir = workDir;
  }

  public static PipeOptions defaults() {
    return new PipeOptions(null, List.of(), Map.of(), null);
  }

  /**
   * The format that the program reads and prints. The default is the input's if that is text, and
   * otherwise JSON Lines.
   */
  public PipeOptions as(Format wanted) {
    return as(wanted.toString());
  }

  /** The same for the name of any installed format, such as {@code arrow}. */
  public PipeOptions as(String name) {
    return new PipeOptions(FileFormats.named(name), schema, environment, workDir);
  }

  /**
   * Types for what the program prints, as {@link ReadOptions#schema} gives them to an input. A
   * column that is not named here, and comes back as text under its old name, keeps its old type.
   */
  public PipeOptions outSchema(Schema types) {
    return new PipeOptions(format, types.columns(), environment, workDir);
  }

  /** Sets a variable for the program, beside those that it inherits. */
  public PipeOptions environment(String name, String value) {
    Map<String, String> all = new HashMap<>(environment);
    all.put(name, value);
    return new PipeOptions(format, schema, Map.copyOf(all), workDir);
  }

  /**
   * The folder that keeps what the program has printed until the engine is closed. The default is
   * the spill folder. On a cluster, give a path or a URI that all machines share.
   */
  public PipeOptions workDir(String folder) {
    return new PipeOptions(format, schema, environment, folder);
  }

  PipeSpec toSpec(List<String> command) {
    return new PipeSpec(List.copyOf(command), format, schema, environment, workDir);
  }
}
