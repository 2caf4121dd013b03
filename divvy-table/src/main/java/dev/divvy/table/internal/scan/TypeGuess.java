package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.compute.TypeInference;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The columns that the first rows of an input suggest. Rows can be converted by them at once, which
 * saves a pass over the input. A row that would have led to other columns fails the job.
 *
 * @param sample what those rows showed
 * @param kept the columns that are wanted, or null for all
 */
record TypeGuess(TypeInference sample, TypeInference.Untyped untyped, @Nullable Projection kept)
    implements Serializable {
  /**
   * Rows that still lie in their file, and are converted when they are loaded.
   *
   * @param wanted null for the columns that are kept
   */
  private record Unconverted(Block<RowRef> block, TypeGuess guess, @Nullable Projection wanted)
      implements Block<RowRef>, Projection.Projectable, Serializable {
    @Override
    public Block<RowRef> project(Projection projection) {
      return new Unconverted(block, guess, projection.after(wanted != null ? wanted : guess.kept));
    }

    @Override
    public int rows() {
      return block.rows();
    }

    @Override
    public long bytes() {
      return block.bytes();
    }

    @Override
    public Block<RowRef> slice(int from, int to) {
      return guess.convert(block.slice(from, to), wanted);
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return RowBatch.load(block).map(batch -> guess.convertNow(batch, wanted));
    }
  }

  List<Column> columns() {
    return kept != null ? kept.columns() : sample.columns(untyped);
  }

  TypeGuess keeping(Projection some) {
    return new TypeGuess(sample, untyped, some);
  }

  Block<RowRef> convert(Block<RowRef> block) {
    return convert(block, null);
  }

  private Block<RowRef> convert(Block<RowRef> block, @Nullable Projection wanted) {
    return block instanceof RowBatch batch
        ? convertNow(batch, wanted)
        : new Unconverted(block, this, wanted);
  }

  /**
   * A value that the cast finds usual cannot change its column's type, so only others are looked
   * into.
   */
  private Batch<RowRef> convertNow(RowBatch batch, @Nullable Projection wanted) {
    AtomicBoolean isChecked = new AtomicBoolean();
    Runnable check =
        () -> {
          if (!isChecked.getAndSet(true)) {
            requireSameColumnsWith(batch);
          }
        };
    if (!untyped.named().isEmpty() && sample.hasOpenText()) {
      check.run();
    }
    // Only a walk through whole records of JSON meets a key that the first rows lack.
    boolean isWhole = wanted == null && (kept == null || untyped.named().isEmpty());
    Projection columns =
        isWhole
            ? Projection.all(sample.columns(untyped))
            : requireNonNull(wanted != null ? wanted : kept);
    List<Field> fields = columns.columns().stream().map(Field::of).toList();
    try {
      if (!isWhole) {
        return Cast.to(fields, batch.decode(columns), Projection.all(columns.columns()), check);
      }
      ColumnBatch all = Cast.to(fields, batch, columns, check);
      return kept == null ? all : all.decode(kept);
    } catch (BadInputException e) {
      check.run();
      throw e;
    }
  }

  private void requireSameColumnsWith(RowBatch batch) {
    TypeInference both = new TypeInference();
    both.merge(sample);
    both.add(batch, untyped);
    if (!both.columns(untyped).equals(sample.columns(untyped))) {
      throw new WrongGuessException();
    }
  }
}
