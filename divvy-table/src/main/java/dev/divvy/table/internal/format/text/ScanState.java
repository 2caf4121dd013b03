package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.Message;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.Transcoding;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pass over some bytes in search of records: what a {@link Syntax} is given, and what it found.
 * Lines are counted from 0 at the start of the scan.
 */
public final class ScanState {
  /** What is wrong with a record past the limit. */
  static final String PAST_LIMIT =
      "a record is longer than "
          + Amounts.bytes(Syntax.MAX_RECORD_BYTES)
          + ", the limit (a sixteenth of the heap, from 16 MB to 512 MB)";

  /** The same for a record that is read, with the way out. */
  public static final String TOO_LONG =
      PAST_LIMIT + "; check that this is a text file with line breaks, or raise the heap";

  /** A bad record, which lies from {@code from} up to {@code to} with its line end. */
  record Fault(int line, int from, int to, Message cause, boolean isFatal) {}

  private final byte[] bytes;
  private final int start;
  private final int stop;
  private final int limit;
  private final boolean atEnd;
  private final boolean passesFaults;

  private int position;
  private int line;
  private boolean stopped;

  int rows;
  int[] starts;
  int[] ends;
  int[] lines;

  /** Whether the records, as they lie, are exactly what should be written. */
  boolean verbatim = true;

  int firstShortRow = -1;
  int firstOtherLineEnd = -1;

  /**
   * Whether the first character outside ASCII is UTF-8. That of another encoding hardly ever is.
   */
  @Nullable Boolean isUtf8;

  final List<Fault> faults = new ArrayList<>();

  /** As {@link TextBatch#separators}, from {@link #start} on. */
  long @Nullable [] separators;

  /**
   * Prepares to take the records that start from {@code start} up to {@code stop}.
   *
   * @param limit the end of the bytes at hand
   * @param atEnd whether that is the end of the file
   * @param passesFaults whether to go on after a bad record
   */
  ScanState(byte[] bytes, int start, int stop, int limit, boolean atEnd, boolean passesFaults) {
    this.bytes = bytes;
    this.start = start;
    this.position = start;
    this.stop = Math.min(stop, limit);
    this.limit = limit;
    this.atEnd = atEnd;
    this.passesFaults = passesFaults;
    int expected = Math.max(0, this.stop - start) / 100 + 8;
    this.starts = new int[expected];
    this.ends = new int[expected];
    this.lines = new int[expected];
  }

  public byte[] bytes() {
    return bytes;
  }

  int start() {
    return start;
  }

  public int limit() {
    return limit;
  }

  public boolean atEnd() {
    return atEnd;
  }

  /** Where the next record starts. */
  public int position() {
    return position;
  }

  int line() {
    return line;
  }

  public boolean wantsMore() {
    return position < stop && !stopped;
  }

  /** Takes the next record, which spans {@code breaks} line breaks with its own line end. */
  public void take(int contentEnd, int end, int breaks) {
    if (rows == starts.length) {
      grow();
    }
    starts[rows] = position;
    ends[rows] = contentEnd;
    lines[rows++] = line;
    position = end;
    line += breaks;
  }

  private void grow() {
    starts = Arrays.copyOf(starts, 2 * rows);
    ends = Arrays.copyOf(ends, 2 * rows);
    lines = Arrays.copyOf(lines, 2 * rows);
  }

  /** As {@link #take}, for a record whose line end may be missing, or not the expected one. */
  public void take(int contentEnd, int end, int breaks, LineEnd expected) {
    if (contentEnd == end) {
      verbatim = false;
    } else if (LineEnd.between(bytes, contentEnd, end) != expected) {
      verbatim = false;
      firstOtherLineEnd = firstOtherLineEnd < 0 ? line : firstOtherLineEnd;
    }
    take(contentEnd, end, breaks);
  }

  /** Hands over the places of all separators, where every record has equally many. */
  public void noteSeparators(long[] bits) {
    separators = bits;
  }

  /** Notes that the next record has not the header's number of fields, but loses no value. */
  public void noteShortRow() {
    firstShortRow = firstShortRow < 0 ? line : firstShortRow;
  }

  /** Notes bytes that may hold the first character outside ASCII. */
  public void noteNonAscii(int from, int to) {
    for (int at = from; isUtf8 == null && at < to; at++) {
      if (bytes[at] < 0) {
        int end = at + Math.max(2, Integer.numberOfLeadingZeros(~bytes[at]) - 24);
        if (end > limit && !atEnd) {
          return;
        }
        isUtf8 = Transcoding.decode(bytes, at, Math.min(end, limit), UTF_8) != null;
      }
    }
  }

  /** Passes over a line that is no record. */
  public void skipLine(int end) {
    verbatim = false;
    position = end;
    line++;
  }

  /** Passes over a bad record. The cause includes the way out. */
  public void reject(int end, int breaks, Message cause) {
    faults.add(new Fault(line, position, end, cause, false));
    verbatim = false;
    stopped = !passesFaults;
    position = end;
    line += breaks;
  }

  /** Ends the scan at a record that is too long to find its end. */
  public void rejectTooLong() {
    refuse(Message.of(TOO_LONG));
  }

  /** Ends the scan at a record that cannot be set aside. The cause includes the way out. */
  public void refuse(Message cause) {
    faults.add(new Fault(line, position, position, cause, true));
    stopped = true;
  }
}
