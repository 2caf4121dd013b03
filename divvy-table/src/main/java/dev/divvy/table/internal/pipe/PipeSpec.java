package dev.divvy.table.internal.pipe;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.type.Column;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about a pipe, as {@code PipeOptions} describes it. A null is left to the rows.
 *
 * @param command the program and its arguments
 * @param schema of what the program prints
 */
public record PipeSpec(
    List<String> command,
    @Nullable FileFormat format,
    List<Column> schema,
    Map<String, String> environment,
    @Nullable String workDir) {
  public PipeSpec {
    if (command.isEmpty() || command.get(0).isEmpty()) {
      throw new BadInputException("a pipe needs a program; give its name, and then its arguments");
    }
  }
}
