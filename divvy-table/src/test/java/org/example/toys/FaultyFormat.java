package org.example.toys;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.util.List;

/** {@link PipesFormat} with a bug. */
public abstract class FaultyFormat extends FileFormat {
  /** Loses the last row of each block that it encodes. */
  public static class Lossy extends FaultyFormat {
    public Lossy() {
      super("lossy", true);
    }
  }

  /** Is given every row, and leaves the last of each block out of the file. */
  public static class Damaging extends FaultyFormat {
    public Damaging() {
      super("damaging", false);
    }
  }

  private final boolean failsEarly;

  FaultyFormat(String name, boolean failsEarly) {
    super(name, List.of("." + name), new PipesFormat().traits());
    this.failsEarly = failsEarly;
  }

  @Override
  public FormatReader reader(ReadRequest request) {
    return new PipesFormat().reader(request);
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    return new Writer(new PipesFormat().writer(request), failsEarly);
  }

  private record Writer(FormatWriter sound, boolean failsEarly) implements FormatWriter.Copying {
    private static Cursor<Block<RowRef>> shortened(Cursor<Block<RowRef>> blocks) {
      return blocks.map(block -> block.slice(0, block.rows() - 1));
    }

    @Override
    public Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
      return failsEarly ? shortened(blocks) : blocks;
    }

    @Override
    public RowBatch encode(RowBatch batch, Task task) {
      return batch;
    }

    @Override
    public void write(Cursor<Block<RowRef>> blocks, Sink sink, Task task) {
      sound.write(failsEarly ? blocks : shortened(blocks), sink, task);
    }

    @Override
    public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
      return sound.readBack(file, task);
    }
  }
}
