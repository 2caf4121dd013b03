package dev.divvy.arrow.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Morsel;
import dev.divvy.table.internal.format.parquet.ArrowOutput;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The dictionary of one leaf of a file that is being written. It has the categories, and then the
 * values that are used.
 */
final class OutgoingDictionary {
  /**
   * A stream starts again from the categories once it has added so many bytes, since it sends all
   * each time.
   */
  private static final int MAX_ADDED = 64 << 10;

  final FieldLayout layout;

  private final ArrowOutput output;
  private final @Nullable ValueList categories;
  private Dictionary known;

  /** How many values its readers have, or -1. */
  private int sent = -1;

  OutgoingDictionary(FieldLayout layout, ArrowOutput output) {
    this.layout = layout;
    this.output = output;
    this.categories = output.categories(layout.firstLeaf(), layout.stored());
    this.known = withCategories();
  }

  private Dictionary withCategories() {
    Dictionary fresh = new Dictionary(layout.storage().width());
    for (int i = 0; categories != null && i < categories.count; i++) {
      fresh.idOf(categories.data, categories.start(i), categories.end(i));
    }
    return fresh;
  }

  /** The buffer of a batch's indices. Values that are new are added. */
  byte[] indicesOf(Vector values, Slots slots) {
    int[] ids = new int[values.valueCount()];
    known.addAll(values, 0, ids.length, ids, 0);
    output.requireRoom(layout.firstLeaf(), known.values);
    int width = layout.width();
    int bits = 8 * width - requireNonNull(layout.index()).parameter(1);
    boolean isFull = bits < Integer.SIZE - 1 && known.values.count > 1 << bits;
    if (isFull
        || 8L * known.values.count + known.values.bytes() + Morsel.MAX_BYTES > Limits.MAX_BYTES) {
      throw new BadInputException(
          "the dictionary of '"
              + layout.path()
              + "' would "
              + (isFull
                  ? "have more values than its indices of " + 8 * width + " bits can number"
                  : "take " + Limits.PAST_LIMIT)
              + "; write smaller files, or Parquet");
    }
    byte[] indices = new byte[width * slots.count()];
    for (int slot = 0, value = 0, def = layout.def(); slot < slots.count(); slot++) {
      if (slots.reaches(slot, def)) {
        FixedValues.put(indices, slot, width, ids[value++]);
      }
    }
    return indices;
  }

  /** All of it as a batch, or null if its readers have that already. */
  @Nullable OutgoingBatch takeIfNew(Compression codec) {
    ValueList values = known.values;
    if (sent == values.count) {
      return null;
    }
    sent = values.count;
    FieldLayout column = layout.dictionaryValues();
    return ArrayEncoder.encode(
        List.of(column),
        List.of(new Vector(column.leaf(), sent, null, null, values, null)),
        sent,
        codec);
  }

  /**
   * Forgets the values that it has added, if they are many. The next batch then replaces the
   * dictionary.
   */
  void trim() {
    if (known.values.bytes() - (categories == null ? 0 : categories.bytes()) > MAX_ADDED) {
      known = withCategories();
      sent = -1;
    }
  }
}
