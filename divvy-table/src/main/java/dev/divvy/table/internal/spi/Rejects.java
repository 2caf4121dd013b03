package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.Sink;
import dev.divvy.internal.spill.SpillFile;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Bad records that are set aside, byte for byte and in the order of the input. They wait in a spill
 * file until the job that met them has succeeded.
 */
public final class Rejects {
  private static final int PIECE_BYTES = 256 << 10;

  /** The bad records of one file. */
  private record Gathered(
      List<Long> offsets, List<Integer> lengths, long records, String firstMessage) {}

  private final String name;
  private final SpillFile waiting;
  private final SortedMap<Integer, Gathered> byFile =
      Collections.synchronizedSortedMap(new TreeMap<>());

  /** Gathers records for the file of this name. */
  public Rejects(String name, SpillFile waiting) {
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

  /** What to report, if anything was set aside. */
  public Optional<Finding> finding(boolean isWritten) {
    long records = byFile.values().stream().mapToLong(Gathered::records).sum();
    return byFile.values().stream()
        .findFirst()
        .map(
            first ->
                new Finding(
                    Finding.Kind.REJECTED_ROWS,
                    Amounts.count(records, "bad record")
                        + (isWritten ? " set aside in " : " would be set aside in ")
                        + name
                        + "; the first: "
                        + first.firstMessage()));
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
    private long records;
    private @Nullable String firstMessage;

    private OfFile(int index) {
      this.index = index;
    }

    /** Takes a record with its line end. */
    public void add(byte[] record, String message) {
      firstMessage = firstMessage == null ? message : firstMessage;
      records++;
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
            new Gathered(offsets, lengths, records, firstMessage),
            (before, now) -> now.records() >= before.records() ? now : before);
      }
    }
  }
}
