package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.table.internal.schema.LeafSource;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Where the bytes of a row group lie among its rows, by the pages of its large chunks. */
final class PageOffsets implements Block.Offsets {
  private static final long MIN_CHUNK = 4 << 20;

  /** The rows and the bytes before some places in a chunk, and then all. */
  static final class Chunk implements Serializable {
    private final long[] rows;
    private final long[] bytes;

    Chunk(long[] rows, long[] bytes) {
      this.rows = rows;
      this.bytes = bytes;
    }

    /** The places are the starts of its pages. */
    Chunk(Pages pages) {
      LongStream.Builder pageRows = LongStream.builder();
      LongStream.Builder pageBytes = LongStream.builder();
      pages
          .headers()
          .drain(
              page -> {
                pageRows.add(page.entries());
                pageBytes.add(page.storedBytes());
              });
      long[] counts = pageRows.build().toArray();
      this.rows = Layout.runningTotals(counts);
      this.bytes = Layout.runningTotals(pageBytes.build().toArray());
      if (counts.length > 1 && counts[0] == 0) {
        bytes[1] = 0; // A dictionary counts towards the first rows, which mostly filled it.
      }
    }

    double before(long row) {
      int page = PrefixWeights.lastAtMost(rows, row);
      return page == rows.length - 1
          ? bytes[page]
          : bytes[page]
              + (double) (bytes[page + 1] - bytes[page])
                  * (row - rows[page])
                  / (rows[page + 1] - rows[page]);
    }
  }

  private final ArrayList<Chunk> chunks = new ArrayList<>();
  private final int from;
  private final int rows;
  private final long bytes;

  /**
   * Of all other chunks. A page of lists does not state its rows, so those count as even too,
   * unless they are decoded.
   */
  private final double evenBytes;

  private boolean hasDecoded;

  /**
   * Weighs only the chunks that the view has. With {@code decodes}, it also looks inside lists and
   * large pages.
   */
  PageOffsets(RowGroupRef ref, boolean decodes) {
    this.from = ref.from();
    this.rows = ref.rows();
    this.bytes = ref.bytes();
    long others = ref.group().bytes();
    if (others > MIN_CHUNK) {
      Set<Integer> kept =
          ref.view().sources().stream().map(LeafSource::leaf).collect(Collectors.toSet());
      try (RowGroupInput input = new RowGroupInput(ref.file(), ref.group(), 0)) {
        for (int leaf = 0; leaf < input.meta.chunks.size(); leaf++) {
          LeafColumn column = ref.file().schema.leaves.get(leaf);
          ChunkMeta chunk = input.meta.chunks.get(leaf);
          boolean isList = column.maxRep() > 0;
          boolean mayDecode = decodes && !chunk.sharesPrefixes;
          if (!kept.contains(leaf)) {
            others -= chunk.bytes;
          } else if (chunk.bytes > MIN_CHUNK && (isList ? mayDecode : column.width() < 0)) {
            boolean isDecoded =
                isList || (mayDecode && input.pages(leaf).hasLargerThan(Pages.USUAL_PAGES));
            chunks.add(
                isDecoded ? RowWeigher.weigh(input.pages(leaf)) : new Chunk(input.pages(leaf)));
            hasDecoded |= isDecoded;
            others -= chunk.bytes;
          }
        }
      }
    }
    this.evenBytes = (double) Math.max(1, others) / ref.group().rows();
  }

  /** Whether it has looked inside any page. */
  boolean hasDecoded() {
    return hasDecoded;
  }

  @Override
  public long before(int row) {
    return row == rows
        ? bytes
        : (long) (bytes * (weight(row) - weight(0)) / (weight(rows) - weight(0)));
  }

  private double weight(int row) {
    return evenBytes * row
        + chunks.stream().mapToDouble(chunk -> chunk.before((long) from + row)).sum();
  }
}
