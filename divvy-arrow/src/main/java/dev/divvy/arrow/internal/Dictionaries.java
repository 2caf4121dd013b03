package dev.divvy.arrow.internal;

import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The dictionaries that some record batches use, by their ids. Each is read when it is needed. */
record Dictionaries(Map<Long, Version> versions) implements Serializable {
  /**
   * A dictionary in memory.
   *
   * @param values without nulls, and without a value twice
   * @param ids for each of Arrow's indices, the place of its value, or -1 for a null
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Values(ValueList values, int[] ids) {}

  /**
   * A dictionary batch, and all deltas up to its replacement. The record batches between them may
   * as well see all of it. Threads share it once its file has been indexed.
   */
  static final class Version implements Serializable {
    /** Where its messages start. */
    final List<Long> messages = new ArrayList<>();

    /** How many rows use it. */
    long rows;

    private transient @Nullable SoftReference<Values> cached;

    synchronized Values read(Source.Opened file, FieldLayout field) {
      Values known = cached == null ? null : cached.get();
      if (known == null) {
        known = readAll(file, field.dictionaryValues());
        cached = new SoftReference<>(known);
      }
      return known;
    }

    private Values readAll(Source.Opened file, FieldLayout layout) {
      Dictionary distinct = new Dictionary(layout.storage().width());
      IntStream.Builder ids = IntStream.builder();
      BitSet leaf = BitSet.valueOf(new long[] {1});
      long count = 0;
      for (long start : messages) {
        IpcMessage message = IpcMessage.read(file.bytes(), start);
        if (!(message.header() instanceof IpcMessage.OfDictionary header)) {
          throw file.source().input().changed();
        }
        count += header.values().rows();
        try (BatchReader reader =
            new BatchReader(file, message, header.values(), List.of(layout), leaf)) {
          Cursor<BatchReader.Part> parts =
              reader.parts(0, header.values().rows(), BatchReader.MAX_ROWS);
          for (BatchReader.Part part = parts.next(); part != null; part = parts.next()) {
            Limits.require(
                8 * count + distinct.values.bytes() + part.bytes(),
                "the dictionary of '" + layout.path() + "'");
            Vector values =
                reader.decode(part, none -> new Values(distinct.values, new int[0])).apply(0);
            for (int entry = 0, value = 0; entry < values.entries; entry++) {
              ids.add(
                  values.def(entry) == 0
                      ? -1
                      : distinct.idOf(
                          values.values.data,
                          values.values.start(value),
                          values.values.end(value++)));
            }
          }
        }
      }
      distinct.values.markRepeatingIf(2L * distinct.values.count <= rows);
      return new Values(distinct.values, ids.build().toArray());
    }
  }

  /** A stream need not send the dictionary of a field that has only nulls so far. */
  Values of(Source.Opened file, FieldLayout field) {
    return versions.getOrDefault(field.dictionaryId(), new Version()).read(file, field);
  }
}
