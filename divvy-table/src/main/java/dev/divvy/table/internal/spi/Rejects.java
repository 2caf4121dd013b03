package dev.divvy.table.internal.spi;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.spill.SpillFile;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Bad records that are set aside, byte for byte and in the order of the input. They wait in a spill
 * file until the job that met them has succeeded.
 */
public final class Rejects {
  private static final int PIECE_BYTES = 256 << 10;

  /** The bad records of one file. */
  private record Gathered(
      List<Long> offsets, List<Integer> lengths, Map<String, Long> byReason, Message firstMessage) {
    long records() {
      return byReason.values().stream().mapToLong(count -> count).sum();
    }
  }

  private final String name;
  private final RejectLimit limit;
  private final SpillFile waiting;
  private volatile List<RowCheck> checks = List.of();
  private final SortedMap<Integer, Gathered> byFile =
      Collections.synchronizedSortedMap(new TreeMap<>());

  /** Gathers records for the file of this name. */
  public Rejects(String name, RejectLimit limit, SpillFile waiting) {
    this.limit = limit;
    this.name = name;
    this.waiting = waiting;
  }

  public String name() {
    return name;
  }

  /** Starts afresh for a file, so that reading it twice sets nothing aside twice. */
  public OfFile of(int index) {
    return new OfFile(2 * index);
  }

  /** The same, for the records of that file whose values are bad. They come after its others. */
  public OfFile ofValues(int index) {
    return new OfFile(2 * index + 1);
  }

  /** What the write that is under way needs of each record. */
  public List<RowCheck> checks() {
    return checks;
  }

  /** Starts or ends a write, and forgets the records that failed the checks of another. */
  public void setChecks(List<RowCheck> wanted) {
    checks = wanted;
    byFile.keySet().removeIf(index -> index % 2 == 1);
  }

  /** What to report, if anything was set aside. */
  public Optional<Finding> finding(boolean isWritten) {
    return isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Finding(
                Finding.Kind.REJECTED_ROWS,
                Message.of(
                    Amounts.count(records(), "bad record"),
                    isWritten ? " set aside in " : " would be set aside in ",
                    name,
                    reasons())));
  }

  /** Takes the number of records that were good. */
  public void requireWithinLimit(long kept) {
    if (!limit.allows(records(), kept + records())) {
      throw new BadInputException(
          tooMany(records(), kept, Message.of("nothing was changed", reasons())));
    }
  }

  /**
   * The same for an append, which can go on without some files. It blames each that has too many
   * bad records by itself, and then the worst until the others are within the limit. The fault of
   * the first is thrown, with those of the others suppressed.
   *
   * @param kept how many records of each file were good
   */
  public void requireWithinLimit(List<InputFile> files, long[] kept) {
    long bad = records();
    long all = bad + Arrays.stream(kept).sum();
    Predicate<Integer> isAllowed =
        file -> limit.allows(recordsOf(file), recordsOf(file) + kept[file]);
    List<Integer> worstFirst =
        byFile.keySet().stream()
            .map(index -> index / 2)
            .distinct()
            .sorted(
                Comparator.comparing(isAllowed::test).thenComparingLong(file -> -recordsOf(file)))
            .toList();
    BadFileException first = null;
    for (int file : worstFirst) {
      if (!isAllowed.test(file) || !limit.allows(bad, all)) {
        BadFileException fault = tooBad(files.get(file).name(), file, kept[file]);
        if (first == null) {
          first = fault;
        } else {
          first.addSuppressed(fault);
        }
        bad -= recordsOf(file);
        all -= recordsOf(file) + kept[file];
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private Stream<Gathered> gatheredOf(int file) {
    return Stream.of(byFile.get(2 * file), byFile.get(2 * file + 1)).filter(Objects::nonNull);
  }

  private long recordsOf(int file) {
    return gatheredOf(file).mapToLong(Gathered::records).sum();
  }

  private BadFileException tooBad(String name, int file, long kept) {
    return new BadFileException(
        BadFileException.Kind.BAD_RECORD,
        name,
        tooMany(
            recordsOf(file),
            kept,
            Message.of(
                name,
                " was not loaded; the first: ",
                gatheredOf(file).findFirst().orElseThrow().firstMessage())));
  }

  private static Message tooMany(long bad, long kept, Message consequence) {
    return Message.of(
        kept == 0
            ? "every record is bad"
            : Amounts.number(bad) + " of " + Amounts.count(kept + bad, "record") + " are bad",
        ", so ",
        consequence,
        "\nTo allow so many, give ",
        Option.MAX_REJECTS,
        kept == 0 ? " 100%" : " a number or a percentage");
  }

  private long records() {
    return byFile.values().stream().mapToLong(Gathered::records).sum();
  }

  private Message reasons() {
    Map<String, Long> counts = new LinkedHashMap<>();
    byFile
        .values()
        .forEach(
            file ->
                file.byReason().forEach((reason, count) -> counts.merge(reason, count, Long::sum)));
    return Message.of(
        counts.entrySet().stream()
            .map(reason -> Amounts.number(reason.getValue()) + " " + reason.getKey())
            .collect(Collectors.joining(", ", " (", "); the first: ")),
        requireNonNull(byFile.get(byFile.firstKey())).firstMessage());
  }

  public boolean isEmpty() {
    return byFile.isEmpty();
  }

  public void writeTo(Sink sink) {
    for (Gathered file : byFile.values()) {
      for (int i = 0; i < file.offsets().size(); i++) {
        sink.append(waiting.read(file.offsets().get(i), file.lengths().get(i)));
      }
    }
  }

  /** Takes the bad records of one file. */
  public final class OfFile implements AutoCloseable {
    private final int index;
    private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
    private final List<Long> offsets = new ArrayList<>();
    private final List<Integer> lengths = new ArrayList<>();
    private final Map<String, Long> byReason = new LinkedHashMap<>();
    private @Nullable Message firstMessage;

    private OfFile(int index) {
      this.index = index;
    }

    /** Takes a record with its line end, and its reason as {@link RowCheck#reasonOf} words it. */
    public void add(byte[] record, String reason, Message message) {
      firstMessage = firstMessage == null ? message : firstMessage;
      byReason.merge(reason, 1L, Long::sum);
      piece.writeBytes(record);
      if (piece.size() >= PIECE_BYTES) {
        flush();
      }
    }

    private void flush() {
      offsets.add(waiting.append(piece.toByteArray()));
      lengths.add(piece.size());
      piece.reset();
    }

    @Override
    public void close() {
      if (firstMessage != null) {
        flush();
        byFile.merge(
            index,
            new Gathered(offsets, lengths, byReason, firstMessage),
            (before, now) -> now.records() >= before.records() ? now : before);
      }
    }
  }
}
