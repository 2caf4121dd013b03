package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.io.Sink;
import dev.divvy.table.internal.spi.FileStats;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SortingColumn;
import org.jspecify.annotations.Nullable;

/** The bytes of one output file, gathered into large writes, and its footer. */
final class FileWriter implements Sink {
  /** Readers decide which statistics to trust by parsing this, so it has the customary form. */
  private static final String CREATED_BY = "divvy version 1.0.0 (build parquet)";

  /** Hive, Impala and Spark go by this prefix to decide whether INT96 values are in UTC. */
  private static final String CREATED_LIKE_PARQUET_MR =
      "parquet-mr version 1.18.2 (build divvy-1.0.0)";

  private static final int FIRST_BUFFER = 64 << 10;
  private static final int FULL_BUFFER = 512 << 10;

  final OutputFormat format;
  private final Sink sink;
  private final List<RowGroup> groups = new ArrayList<>();
  private final List<WrittenChunk> chunks = new ArrayList<>();
  private ByteBuffer buffer = ByteBuffer.allocate(FIRST_BUFFER);

  /** One for each leaf, or none if no table will list the file. */
  private final List<LeafStatistics> statistics;

  FileWriter(OutputFormat format, Sink sink, boolean isForTable) {
    this.statistics =
        isForTable ? format.schema().leaves.stream().map(LeafStatistics::new).toList() : List.of();
    this.format = format;
    this.sink = sink;
    buffer.put(ParquetFile.MAGIC);
  }

  @Override
  public void append(ByteBuffer bytes) {
    if (bytes.remaining() > buffer.remaining()) {
      sink.append(buffer.flip());
      buffer =
          buffer.capacity() < FULL_BUFFER && sink.size() > FULL_BUFFER
              ? ByteBuffer.allocate(FULL_BUFFER)
              : buffer.clear();
    }
    if (bytes.remaining() > buffer.remaining()) {
      sink.append(bytes);
    } else {
      buffer.put(bytes);
    }
  }

  @Override
  public long size() {
    return sink.size() + buffer.position();
  }

  /** What the entries of a new chunk have to pass through on their way to its writer. */
  ChunkReader.Receiver watching(int leaf, ChunkReader.Receiver chunk) {
    return statistics.isEmpty() ? chunk : statistics.get(leaf).watching(chunk);
  }

  /** Takes the row group that the chunks are copies of, or null if they are new. */
  void addRowGroup(
      List<WrittenChunk> written,
      long rows,
      List<SortingColumn> sorting,
      @Nullable RowGroupReader copied) {
    List<ColumnMetaData> metas =
        written.stream().map(chunk -> chunk.chunk().getMeta_data()).toList();
    for (int leaf = 0; leaf < metas.size(); leaf++) {
      metas.get(leaf).setPath_in_schema(format.stored().leaves.get(leaf).names());
    }
    for (int leaf = 0; leaf < statistics.size(); leaf++) {
      if (copied == null) {
        statistics.get(leaf).addBuilt(metas.get(leaf));
      } else {
        statistics.get(leaf).addCopied(metas.get(leaf), copied, leaf);
      }
    }
    long bytes = metas.stream().mapToLong(ColumnMetaData::getTotal_compressed_size).sum();
    RowGroup group =
        new RowGroup(
                written.stream().map(WrittenChunk::chunk).toList(),
                metas.stream().mapToLong(ColumnMetaData::getTotal_uncompressed_size).sum(),
                rows)
            .setTotal_compressed_size(bytes)
            .setFile_offset(size() - bytes);
    // Readers may take a row group's chunks in one piece, so the filters come after them all.
    for (WrittenChunk chunk : written) {
      if (chunk.bloomFilter() != null) {
        chunk
            .chunk()
            .getMeta_data()
            .setBloom_filter_offset(size())
            .setBloom_filter_length(chunk.bloomFilter().remaining());
        append(chunk.bloomFilter());
      }
    }
    groups.add(sorting.isEmpty() ? group : group.setSorting_columns(sorting));
    written.forEach(
        chunk ->
            chunks.add(
                new WrittenChunk(chunk.chunk(), chunk.columnIndex(), chunk.offsetIndex(), null)));
  }

  long rows() {
    return groups.stream().mapToLong(RowGroup::getNum_rows).sum();
  }

  /** Of a file for a table, once it has all its row groups. */
  FileStats statistics() {
    Map<List<String>, FileStats.Column> columns = new LinkedHashMap<>();
    Iterator<LeafStatistics> each = statistics.iterator();
    LogicalFields.leafPaths(LogicalFields.of(format.schema()))
        .forEach(path -> columns.put(path, each.next().result()));
    return new FileStats(rows(), columns, groups.stream().map(RowGroup::getFile_offset).toList());
  }

  void finish() {
    for (WrittenChunk chunk : chunks) {
      if (chunk.columnIndex() != null) {
        chunk
            .chunk()
            .setColumn_index_offset(size())
            .setColumn_index_length(chunk.columnIndex().remaining());
        append(chunk.columnIndex());
      }
    }
    for (WrittenChunk chunk : chunks) {
      if (chunk.offsetIndex() != null) {
        byte[] index = Thrift.toBytes(chunk.offsetIndex());
        chunk.chunk().setOffset_index_offset(size()).setOffset_index_length(index.length);
        append(index);
      }
    }
    FileMetaData footer =
        new FileMetaData(1, List.of(), rows(), groups)
            .setCreated_by(format.isFromParquetMr() ? CREATED_LIKE_PARQUET_MR : CREATED_BY)
            .setKey_value_metadata(
                format.entries().isEmpty()
                    ? null
                    : format.entries().entrySet().stream()
                        .map(entry -> new KeyValue(entry.getKey()).setValue(entry.getValue()))
                        .toList())
            .setColumn_orders(
                IntStream.range(0, format.schema().leaves.size())
                    .mapToObj(format::orderOf)
                    .toList());
    byte[] bytes = Thrift.withSchema(footer, format.stored().elements());
    append(bytes);
    append(
        ByteBuffer.allocate(8)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(bytes.length)
            .put(ParquetFile.MAGIC)
            .flip());
    sink.append(buffer.flip());
  }
}
