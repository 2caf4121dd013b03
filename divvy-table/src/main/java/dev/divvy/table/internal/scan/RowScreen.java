package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Holds records to some checks. It refuses one that fails, or sets it aside. */
record RowScreen(List<RowCheck> checks) {
  /** Halving a batch finds a few bad rows quickly, and below this size no longer pays. */
  private static final int FEW_ROWS = 16;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Rejected(byte[] line, String reason, Message message) {
    /**
     * Rows that have been kept aside, as those of a compressed file are, no longer know their
     * places.
     */
    Message messageIn(String file) {
      return message.toString().contains(file) ? message : Message.of(file + ", ", message);
    }
  }

  private record Screened(List<Block<RowRef>> kept, List<Rejected> rejected) {}

  /** Fails at the first bad record. */
  Cursor<Block<RowRef>> require(Cursor<Block<RowRef>> blocks, Task task) {
    return task.mapAhead(
        blocks,
        block -> {
          try {
            RowBatch.load(block).drain(this::check);
            return block;
          } catch (BadInputException e) {
            throw new BadInputException(
                Message.of(
                    e.text(), ", or set such records aside with ", Option.REJECTS.with("FILE")),
                e);
          }
        });
  }

  Cursor<Block<RowRef>> setAside(
      Cursor<Block<RowRef>> blocks, String file, Rejects.OfFile aside, Task task) {
    return task.mapAhead(blocks, this::screen)
        .peek(
            some ->
                some.rejected()
                    .forEach(bad -> aside.add(bad.line(), bad.reason(), bad.messageIn(file))))
        .<Block<RowRef>>flatMap(some -> Cursor.over(some.kept()))
        .onClose(aside::close);
  }

  /** The rows that pass. */
  List<Block<RowRef>> passing(Block<RowRef> block) {
    return screen(block).kept();
  }

  private void check(RowBatch rows) {
    checks.forEach(check -> check.check(rows));
  }

  /** A block without a bad record stays as it is, and so may stay in its file. */
  private Screened screen(Block<RowRef> block) {
    List<Block<RowRef>> kept = new ArrayList<>();
    List<Rejected> rejected = new ArrayList<>();
    for (RowBatch batch : RowBatch.load(block).toList()) {
      BitSet failed = new BitSet();
      findFailures(batch, 0, failed, rejected);
      if (failed.isEmpty()) {
        kept.add(batch);
      } else if (failed.cardinality() < batch.rows()) {
        int[] good = IntStream.range(0, batch.rows()).filter(row -> !failed.get(row)).toArray();
        kept.add(batch.select(good, 0, good.length));
      }
    }
    return new Screened(rejected.isEmpty() ? List.of(block) : kept, rejected);
  }

  private void findFailures(RowBatch rows, int first, BitSet failed, List<Rejected> rejected) {
    for (RowCheck check : checks) {
      try {
        check.check(rows);
      } catch (BadInputException e) {
        int count = rows.rows();
        if (count == 1) {
          failed.set(first);
          rejected.add(new Rejected(requireNonNull(rows.line(0)), check.reasonOf(rows), e.text()));
          return;
        }
        int step = count <= FEW_ROWS ? 1 : (count + 1) / 2;
        for (int from = 0; from < count; from += step) {
          findFailures(
              (RowBatch) rows.slice(from, Math.min(count, from + step)),
              first + from,
              failed,
              rejected);
        }
        return;
      }
    }
  }
}
