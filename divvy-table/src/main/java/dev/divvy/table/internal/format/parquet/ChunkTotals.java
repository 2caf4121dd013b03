package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.SortColumn;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.format.CompressionCodec;

/** What the column chunks of many files add up to. */
final class ChunkTotals implements Serializable {
  private final Map<String, Long> bytes = new HashMap<>();
  private final Set<CompressionCodec> codecs = EnumSet.noneOf(CompressionCodec.class);
  private final Set<List<SortColumn>> orders = new HashSet<>();
  private long rowGroups;
  private int filesWithoutStatistics;

  void add(FileMeta footer, ParquetSchema schema) {
    boolean hasStatistics = false;
    for (RowGroupMeta group : footer.groups) {
      for (int leaf = 0; leaf < schema.leaves.size(); leaf++) {
        ChunkMeta chunk = group.chunks.get(leaf);
        bytes.merge(schema.leaves.get(leaf).names().get(0), chunk.bytes, Long::sum);
        codecs.add(chunk.codec);
      }
      hasStatistics |= group.hasStatistics();
      orders.add(group.orderIn(schema));
    }
    rowGroups += footer.groups.size();
    filesWithoutStatistics += hasStatistics || footer.groups.isEmpty() ? 0 : 1;
  }

  void addAll(ChunkTotals other) {
    other.bytes.forEach((column, more) -> bytes.merge(column, more, Long::sum));
    codecs.addAll(other.codecs);
    orders.addAll(other.orders);
    rowGroups += other.rowGroups;
    filesWithoutStatistics += other.filesWithoutStatistics;
  }

  FormatReader.Contents toContents() {
    return new FormatReader.Contents(
        codecs.stream()
            .map(
                codec ->
                    codec == CompressionCodec.LZO
                        ? "lzo"
                        : codec == CompressionCodec.BROTLI
                            ? "brotli"
                            : Codecs.compressionOf(codec).toString())
            .distinct()
            .toList(),
        rowGroups,
        bytes,
        orders.size() == 1 ? orders.iterator().next() : List.of(),
        filesWithoutStatistics);
  }
}
