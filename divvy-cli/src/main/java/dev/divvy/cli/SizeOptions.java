package dev.divvy.cli;

import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code -n}, {@code --size} and {@code --rows}, which each command describes its own way.
 */
final class SizeOptions {
  private SizeOptions() {}

  /** It is empty if none is given. */
  static Optional<Target> target(@Nullable Long count, @Nullable String size, @Nullable Long rows) {
    if (Stream.of(count, size, rows).filter(Objects::nonNull).count() > 1) {
      throw new UsageException(
          "-n, --size and --rows each set the size of the files; give one of them");
    } else if (count != null) {
      return Optional.of(Target.partitions(VerbCommand.count(count)));
    } else if (rows != null) {
      if (rows < 1) {
        throw new UsageException("--rows is " + rows + "; give a number of rows from 1 up");
      }
      return Optional.of(Target.rows(rows));
    }
    try {
      return Optional.ofNullable(size).map(Target::size);
    } catch (BadInputException e) {
      throw new UsageException("--size " + e.getMessage(), e);
    }
  }
}
