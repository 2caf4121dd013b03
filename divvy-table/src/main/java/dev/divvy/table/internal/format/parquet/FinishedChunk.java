package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Sink;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageLocation;

/**
 * A new chunk that has only to be appended.
 *
 * @param described with offsets that count from its own start
 */
record FinishedChunk(List<PageStore.Stored> parts, long rows, WrittenChunk described) {
  /**
   * Takes the rows of its row group. Other checks trust the footer's count, so this one guards it.
   */
  WrittenChunk writeTo(Sink out, long groupRows) {
    if (rows != groupRows) {
      throw new IllegalStateException(
          "a column has " + rows + " of its " + groupRows + " rows, so nothing was changed");
    }
    long start = out.size();
    parts.forEach(part -> out.append(part.read()));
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
