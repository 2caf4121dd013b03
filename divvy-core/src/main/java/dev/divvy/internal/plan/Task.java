package dev.divvy.internal.plan;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.block.Sized;
import dev.divvy.internal.spill.SpillableBuffer;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an engine offers to the code that works on one partition. */
public interface Task {
  /** The bytes that one step may fill with a table or a sort buffer before it must spill. */
  long workingMemory();

  /** Says that the task must hold so many bytes at once. It may wait until the heap has room. */
  default void admit(long bytes) {}

  /** Room to spill into, which the caller closes. */
  SpillableBuffer openBuffer();

  /**
   * Maps elements in order, and lets threads that have no task of their own work ahead. This is how
   * one large file keeps every core busy. A result that is a cursor, and is never pulled, is
   * closed.
   */
  <E, R> Cursor<R> mapAhead(Cursor<E> elements, Function<? super E, ? extends R> work);

  /**
   * Gathers blocks into morsels of about so many bytes, and works on those ahead. One that proves
   * far larger once it is weighed is divided, so that what the work makes of it stays small.
   */
  default <T extends @Nullable Object, R> Cursor<R> mapMorsels(
      Cursor<Block<T>> blocks, long enoughBytes, Function<Morsel<T>, List<R>> work) {
    Function<Morsel<T>, Cursor<R>> sizing =
        morsel -> {
          Morsel<T> grown = morsel.weighed();
          if (!grown.outgrows(morsel.bytes())) {
            return Cursor.over(work.apply(grown));
          }
          Cursor<Morsel<T>> parts =
              Morsel.gatherPieces(Cursor.over(grown.blocks()), Long.MAX_VALUE, enoughBytes)
                  .map(part -> new Morsel<>(grown.firstRow() + part.firstRow(), part.blocks()));
          return mapAhead(parts, work).flatMap(Cursor::over);
        };
    Cursor<Block<T>> pieces = inPieces(blocks).peek(piece -> admit(piece.leastLoad()));
    return mapAhead(Morsel.gatherPieces(pieces, Long.MAX_VALUE, enoughBytes), sizing)
        .flatMap(results -> results);
  }

  /**
   * The {@linkplain Block#inPieces pieces} of some blocks. Where several threads are idle, they
   * make those of the blocks that follow, as far as each fits into memory whole.
   */
  private <T extends @Nullable Object> Cursor<Block<T>> inPieces(Cursor<Block<T>> blocks) {
    record Uncut<U extends @Nullable Object>(Block<U> block, boolean isCutAhead) implements Sized {
      @Override
      public long bytes() {
        return isCutAhead ? block.bytesOfPieces() : block.bytes();
      }

      Cursor<? extends Block<U>> cut(Task task) {
        return isCutAhead
            ? Cursor.<Block<U>>over(block.inPieces(task::admit).toList())
            : Cursor.of(block).<Block<U>>flatMap(whole -> whole.inPieces(task::admit));
      }
    }
    IdleThreads idle = idleThreads();
    if (idle.count() < 2) {
      return blocks.flatMap(block -> block.inPieces(this::admit));
    }
    Cursor<Uncut<T>> uncut =
        blocks.map(
            block ->
                new Uncut<>(
                    block, block.bytesOfPieces() > 0 && block.bytesOfPieces() <= idle.bytes()));
    return this.<Uncut<T>, Cursor<? extends Block<T>>>mapAhead(uncut, each -> each.cut(this))
        .flatMap(pieces -> pieces);
  }

  /** The threads that can take the steps of a {@link Backlog}. */
  default IdleThreads idleThreads() {
    return IdleThreads.NONE;
  }

  /** Sends a small value to the job. Notes arrive in the order of their {@code rank}. */
  void note(int rank, Serializable note);

  /** Throws if the job has been cancelled. Engines ask between blocks; so should a long loop. */
  void checkCancelled();

  /** Counts rows that have reached the task's first step. Several threads may call it at once. */
  void countLoad(int rows);

  /**
   * What a step reads. It is opened by the first pull.
   *
   * @param isFirst whether no other step of this task has seen the rows
   */
  default <T extends @Nullable Object> Cursor<Block<T>> input(
      Supplier<Cursor<Block<T>>> open, boolean isFirst) {
    return Cursor.lazy(open)
        .peek(
            block -> {
              checkCancelled();
              admit(block.leastLoad());
              if (isFirst) {
                countLoad(block.rows());
              }
            });
  }
}
