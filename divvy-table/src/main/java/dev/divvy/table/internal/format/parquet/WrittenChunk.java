package dev.divvy.table.internal.format.parquet;

import java.nio.ByteBuffer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.OffsetIndex;
import org.jspecify.annotations.Nullable;

/**
 * What the footer will say of a chunk that is in the file, and the structures that are still to be
 * written: the filter after its row group, and the indexes after the last.
 */
record WrittenChunk(
    ColumnChunk chunk,
    @Nullable ByteBuffer columnIndex,
    @Nullable OffsetIndex offsetIndex,
    @Nullable ByteBuffer bloomFilter) {}
