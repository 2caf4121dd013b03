package dev.divvy.table.internal.spi;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.io.StagedFile;
import dev.divvy.internal.io.StagingArea;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One written file that has no name yet.
 *
 * @param stagedId null in a dry run, and on standard output
 * @param stats null unless the transaction needs them
 */
public record NewFile(
    @Nullable String stagedId, long rows, OptionalLong bytes, @Nullable FileStats stats)
    implements Serializable {
  /** The staged file of each part, under the same paths. */
  public static Map<String, String> stagedIds(Map<String, NewFile> parts) {
    Map<String, String> ids = new LinkedHashMap<>();
    parts.forEach((path, part) -> ids.put(path, requireNonNull(part.stagedId())));
    return ids;
  }

  /** Stages a small file for some place, unless there is no area for that. */
  public static NewFile write(
      @Nullable StagingArea area, @Nullable Location place, Consumer<Sink> content) {
    if (area == null) {
      return new NewFile(null, 0, OptionalLong.empty(), null);
    }
    StagedFile file = area.newFile(place);
    try (file) {
      content.accept(file);
    }
    return new NewFile(file.id(), 0, OptionalLong.of(file.size()), null);
  }

  /**
   * Where below a folder it has been uploaded to, if it has. An upload keeps the number that it
   * began with, even if a partition before it has had no rows.
   */
  public Optional<String> uploadedTo(@Nullable StagingArea area, Location folder) {
    return Optional.ofNullable(area)
        .flatMap(uploads -> uploads.placeOf(requireNonNull(stagedId)))
        .map(location -> location.below(folder));
  }

  /** A start for the names of one run's files. With the time and a random part, no other has it. */
  public static String uniquePrefix() {
    return "part-" + uniqueId();
  }

  /** An id for a run: the time and a random part. */
  public static String uniqueId() {
    return now() + "-" + random();
  }

  /** An id for a run: the time, a number that orders the runs of one second, and a random part. */
  public static String uniqueId(long number) {
    return now() + "-" + Names.number(Math.toIntExact(number)) + "-" + random();
  }

  private static String now() {
    return DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss", Locale.ROOT)
        .format(LocalDateTime.now(ZoneOffset.UTC));
  }

  private static String random() {
    return HexFormat.of().toHexDigits(new SplittableRandom().nextInt());
  }
}
