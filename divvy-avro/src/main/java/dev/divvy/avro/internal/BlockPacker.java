package dev.divvy.avro.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.vector.ColumnBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Makes the blocks of a stretch of one output file. One thread uses it. */
final class BlockPacker {
  /** Twice Apache's default, which compresses a little better. */
  private static final int BLOCK_BYTES = 128 << 10;

  private final Header header;
  private final byte[] sync;
  private final List<ByteBuffer> blocks = new ArrayList<>();
  private final Output rows = new Output(0);
  private int rowCount;

  BlockPacker(Header header, byte[] sync) {
    this.header = header;
    this.sync = sync;
  }

  /** Takes a batch with the fields of the schema. */
  void encode(ColumnBatch batch) {
    RowEncoder encoder = new RowEncoder(header.schema().shape(), batch, rows);
    for (int row = 0; row < batch.rows(); row++) {
      encoder.writeRow();
      rowCount++;
      if (rows.size >= BLOCK_BYTES) {
        endBlock();
      }
    }
  }

  /**
   * Adds rows that are encoded as the schema has them. A whole block in the right codec is copied
   * as it is.
   *
   * @param checks whether each row is read first
   */
  void copy(BlockRun run, boolean checks) {
    endBlock();
    boolean keepsCodec = run.file().header.codec() == header.codec();
    run.parts().drain(part -> copy(part, checks, keepsCodec));
  }

  private void copy(BlockPart part, boolean checks, boolean keepsCodec) {
    Input plain =
        checks || !part.isWhole() || part.rows == 0
            ? part.checked()
            : keepsCodec ? null : part.fromFirstRow();
    if (part.rows == 0) {
      return; // Apache's reader would take an empty block for the end of the file.
    } else if (plain == null || (keepsCodec && part.isWhole())) {
      add(part.withSync(sync));
    } else {
      add(part.rows, plain.bytes, plain.at, plain.end - plain.at);
    }
  }

  private void endBlock() {
    if (rowCount > 0) {
      add(rowCount, rows.bytes, 0, rows.size);
      rowCount = 0;
      rows.size = 0;
    }
  }

  private void add(int count, byte[] bytes, int from, int length) {
    ByteBuffer packed = header.codec().pack(bytes, from, length);
    if (Math.max(length, packed.remaining()) > Refusals.MAX_BYTES) {
      throw new BadInputException(
          "a row takes more than "
              + (Refusals.MAX_BYTES >> 20)
              + " MB in Avro, and could not be read again; give Java a larger heap");
    }
    Output block = new Output(packed.remaining() + 20 + sync.length);
    block.writeLong(count);
    block.writeLong(packed.remaining());
    block.write(packed.array(), packed.arrayOffset() + packed.position(), packed.remaining());
    block.write(sync, 0, sync.length);
    blocks.add(ByteBuffer.wrap(block.bytes, 0, block.size));
  }

  /** Blocks that lie side by side are written at once. */
  @SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"}) // Each wraps a whole array.
  private void add(ByteBuffer block) {
    ByteBuffer last = blocks.isEmpty() ? null : blocks.get(blocks.size() - 1);
    if (last != null && last.array() == block.array() && last.limit() == block.position()) {
      last.limit(block.limit());
    } else {
      blocks.add(block);
    }
  }

  /** All that has been added, in order. */
  List<ByteBuffer> finish() {
    endBlock();
    return blocks;
  }
}
