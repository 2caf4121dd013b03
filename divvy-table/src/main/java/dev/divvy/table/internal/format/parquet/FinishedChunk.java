package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Sink;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageLocation;

/**
 * A new chunk that has only to be appended.
 *
 * @param described with offsets that count from its own start
 */
record FinishedChunk(List<ByteBuffer> parts, WrittenChunk described) {
  WrittenChunk writeTo(Sink out) {
    long start = out.size();
    parts.forEach(out::append);
    ColumnMetaData meta = described.chunk().getMeta_data();
    long first = start + meta.getData_page_offset();
    meta.setData_page_offset(first);
    if (first > start) {
      meta.setDictionary_page_offset(start);
    }
    for (PageLocation page : requireNonNull(described.offsetIndex()).getPage_locations()) {
      page.setOffset(first + page.getOffset());
    }
    return described;
  }
}
