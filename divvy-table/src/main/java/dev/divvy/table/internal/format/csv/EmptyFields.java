package dev.divvy.table.internal.format.csv;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.format.text.TextFiles;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which kinds of empty field some records have. A writer that quotes every field has only {@code
 * ""} for a null. One that also leaves fields empty means an empty string by it.
 *
 * @param bare whether a field is empty and unquoted
 * @param quoted whether a record that has only quoted fields has {@code ""}
 */
record EmptyFields(boolean bare, boolean quoted) implements Serializable {
  static final EmptyFields NONE = new EmptyFields(false, false);

  /** Windows of 64 bytes overlap by the longest pattern, which is {@code ,"",}. */
  private static final int STEP = 60;

  boolean hasBoth() {
    return bare && quoted;
  }

  EmptyFields plus(EmptyFields other) {
    return new EmptyFields(bare || other.bare, quoted || other.quoted);
  }

  /**
   * Adds what one file shows. Of a pipe only the start can be seen, and the rest is left to {@link
   * #watching}. If that start has a bare field, any {@code ""} that follows is an empty string.
   */
  EmptyFields in(
      TextFiles files, int index, Function<TextFile, @Nullable CsvHead> headOf, Task task) {
    try (TextFile text = files.open(index)) {
      CsvHead head = headOf.apply(text);
      if (head == null || !head.syntax().quotesAll()) {
        return this;
      } else if (text.file().isStream()) {
        byte[] bytes = text.head(Syntax.MAX_LOOK_BYTES);
        int end = bytes.length;
        while (!text.headIsAll() && end > 0 && bytes[end - 1] != '\n') {
          end--;
        }
        EmptyFields seen = plus(head.syntax(), bytes, head.top().length(), end);
        return new EmptyFields(seen.bare, seen.quoted || (seen.bare && !text.headIsAll()));
      }
      AtomicReference<EmptyFields> found = new AtomicReference<>(this);
      try (Cursor<EmptyFields> seen =
          task.mapAhead(
              files.records(
                  Split.whole(index),
                  text,
                  head.top().length(),
                  head.firstLine(),
                  head.syntax(),
                  task),
              block -> {
                TextBatch batch = (TextBatch) block.load().toList().get(0);
                EmptyFields more =
                    requireNonNull(found.get())
                        .plus(head.syntax(), batch.data(), 0, (int) batch.bytes());
                return found.accumulateAndGet(more, EmptyFields::plus);
              })) {
        EmptyFields last = seen.next();
        while (last != null && !last.hasBoth()) {
          last = seen.next();
        }
      }
      return requireNonNull(found.get());
    } catch (BadInputException e) {
      return this; // The job that reads the rows reports it.
    }
  }

  /**
   * Goes on with the search while a pipe is read with {@code ""} as null, and refuses the pipe if
   * that turns out to be wrong.
   */
  Cursor<Block<RowRef>> watching(Cursor<Block<RowRef>> blocks, CsvSyntax syntax, String name) {
    AtomicReference<EmptyFields> found = new AtomicReference<>(this);
    return blocks.peek(
        block -> {
          TextBatch batch = (TextBatch) block;
          if (found
              .updateAndGet(seen -> seen.plus(syntax, batch.data(), 0, (int) batch.bytes()))
              .hasBoth()) {
            throw new BadInputException(
                (name.equals(InputFile.STANDARD) ? "standard input" : name)
                    + " quotes every field at its start, so \"\" was read as null, but later it leaves a field empty;"
                    + " save it to a file first, which is searched as a whole");
          }
        });
  }

  /** Adds what the whole records between two positions show. */
  private EmptyFields plus(CsvSyntax syntax, byte[] bytes, int from, int to) {
    RecordWalker walker = new RecordWalker(syntax.delimiter(), syntax.escape(), bytes, to, true);
    Fields fields = new Fields(syntax);
    EmptyFields found = this;
    // The first record is always split, since nothing comes before its first field.
    int last = mayAdd(syntax, bytes, from, to) ? to : from + 1;
    for (int at = from; at < Math.min(last, to) && !found.hasBoth(); ) {
      RecordWalker.Walk record = walker.walk(at);
      if (record.outcome() == RecordWalker.Outcome.WHOLE && !walker.isBlank(record)) {
        fields.split(bytes, at, record.contentEnd());
        for (int field = 0; field < fields.count(); field++) {
          boolean isBare = fields.start(field) == fields.end(field);
          found = fields.isNull(field, true) ? found.plus(new EmptyFields(isBare, !isBare)) : found;
        }
      }
      at = record.end();
    }
    return found;
  }

  /** Looks for the bytes of what is still missing, inside quotes or not. */
  private boolean mayAdd(CsvSyntax syntax, byte[] bytes, int from, int to) {
    ByteMasks masks = new ByteMasks(syntax);
    for (int at = from; at < to; at += STEP) {
      if (at + 64 <= to) {
        masks.read(bytes, at);
      } else {
        byte[] rest = Arrays.copyOf(Arrays.copyOfRange(bytes, at, to), 64);
        rest[to - at] = '\n';
        masks.read(rest, 0);
      }
      long edges = masks.delimiters | masks.ends | masks.otherEnds;
      if ((!bare && ((masks.delimiters & edges >>> 1) | (edges & masks.delimiters >>> 1)) != 0)
          || (!quoted && (edges & masks.quotes >>> 1 & masks.quotes >>> 2 & edges >>> 3) != 0)) {
        return true;
      }
    }
    return false;
  }
}
