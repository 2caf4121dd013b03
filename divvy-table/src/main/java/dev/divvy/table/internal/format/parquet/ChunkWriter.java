package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.plan.Backlog;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Builds one column chunk from the entries of any number of others.
 *
 * <p>Values go into one dictionary until it is full or does not pay, and are plain from then on.
 * Entries that came with ids only have those translated. A page that has no ids is taken over still
 * compressed, if it is whole and large enough to be worth keeping.
 */
final class ChunkWriter implements ChunkReader.Receiver {
  private static final int PAGE_ENTRIES = 20_480;

  /** Of all leaves' open pages together, so that wide rows make shorter pages. */
  private static final int OPEN_ENTRIES = 3 << 20;

  private static final int OPEN_BYTES = 8 << 20;

  private static final int MIN_PAGE_ENTRIES = 512;

  /** Readers unpack ids in blocks, and are slower on a page that ends inside one. */
  private static final int ALIGNMENT = 32;

  private static final int PAGE_BYTES = 1 << 20;

  private static final int MIN_KEPT_PAGE = 8 << 10;

  /** The limits above are checked after about this many entries, or this many bytes. */
  private static final int STEP_ENTRIES = 4096;

  private static final int STEP_BYTES = 256 << 10;

  /** A smaller page is not worth copying for another thread. */
  private static final int MIN_SHARED_PAGE = 64 << 10;

  private final LeafColumn leaf;
  private final OutputFormat format;

  private final boolean isCategorical;
  private final DictionaryLimit limit;

  /** Null unless a dataset's old files limit the categories. */
  private final @Nullable Categories limited;

  /**
   * The memory of the categories that its dictionary starts with. Ending the row group would not
   * save it, so it does not count.
   */
  private long categoryFootprint;

  private final ChunkPages pages;
  private final Backlog backlog;
  private final int pageEntries;
  private final int pageBytes;

  private final @Nullable BloomFilterBuilder filter;
  private @Nullable List<KeyValue> keyValues;

  /**
   * Whether the first page of values is still being filled, which will show whether a dictionary
   * pays.
   */
  private boolean isUndecided;

  /**
   * Whether the dictionary still lists categories that may not be written unless a row has them.
   */
  private boolean hasUnusedCategories;

  /** Null while values are plain. */
  private @Nullable Dictionary dictionary;

  /** The dictionary's values, once a finished page refers to them. */
  private @Nullable ValueList usedDictionary;

  /** Scratch: a mark for each id that the open page has. */
  private byte[] seen = new byte[0];

  // The page that is being filled.
  private byte[] reps = new byte[0];
  private byte[] defs = new byte[0];
  private int[] ids = new int[0];
  private ValueList plain;
  private boolean hasNulls;
  private int entries;
  private int values;

  /** With {@code isBrief}, the chunk will be written as soon as it is done. */
  ChunkWriter(OutputFormat format, int index, PageStore store, boolean isBrief, Backlog backlog) {
    this.backlog = backlog;
    this.leaf = format.schema().leaves.get(index);
    this.format = format;
    this.pageEntries =
        Math.max(
                MIN_PAGE_ENTRIES,
                Math.min(PAGE_ENTRIES, OPEN_ENTRIES / format.schema().leaves.size()))
            / ALIGNMENT
            * ALIGNMENT;
    this.pageBytes =
        Math.max(
            8 * MIN_PAGE_ENTRIES, Math.min(PAGE_BYTES, OPEN_BYTES / format.schema().leaves.size()));
    this.filter = format.indexes().hasBloomFilter(leaf) ? new BloomFilterBuilder() : null;
    this.pages = new ChunkPages(leaf, format.codec(), store, isBrief);
    this.plain = new ValueList(leaf.width(), 0, 0);
    this.isUndecided = !leaf.isBoolean();
    ValueList categories = format.categories().get(index);
    this.limited = format.limited().get(index);
    this.isCategorical = categories != null;
    this.limit = new DictionaryLimit(categories == null ? 0 : categories.bytes());
    if (categories != null && isUndecided) {
      Vector all = new Vector(leaf.shape(), categories.count, null, null, categories, null);
      Dictionary first = startDictionary();
      first.addAll(all, 0, all.entries, new int[all.entries], 0);
      usedDictionary = first.values;
      hasUnusedCategories = format.listsOnlyUsed().contains(index);
      categoryFootprint = first.footprint();
    } else if (limited != null && isUndecided) {
      startDictionary();
    }
  }

  private void settleCategories() {
    dropUnusedCategories();
    if (limited != null && dictionary != null) {
      CategoryReader.requireRoom(limited, dictionary.values, leaf);
    }
  }

  /**
   * Before the first page is written, keeps only the categories that it uses, in their order. Those
   * that later pages use come after them.
   */
  private void dropUnusedCategories() {
    if (!hasUnusedCategories || dictionary == null) {
      return;
    }
    hasUnusedCategories = false;
    categoryFootprint = 0;
    ValueList all = dictionary.values;
    int[] used = Arrays.stream(ids, 0, values).distinct().sorted().toArray();
    dictionary = new Dictionary(leaf.width());
    dictionary.addAll(
        new Vector(leaf.shape(), used.length, null, null, all, used),
        0,
        used.length,
        new int[used.length],
        0);
    for (int value = 0; value < values; value++) {
      ids[value] = Arrays.binarySearch(used, ids[value]);
    }
    usedDictionary = dictionary.values;
  }

  /** Takes the values of the open page into a dictionary. */
  private Dictionary startDictionary() {
    dictionary = new Dictionary(leaf.width());
    isUndecided = false;
    ids = grown(ids, values + 1);
    dictionary.addAll(new Vector(leaf.shape(), values, null, null, plain, null), 0, values, ids, 0);
    plain = new ValueList(leaf.width(), 0, 0);
    return dictionary;
  }

  /** Its size as of now, which is known once the pages so far have been compressed. */
  CompletableFuture<EncodedSize> size() {
    long open = plain.bytes() + (dictionary == null ? 0L : dictionary.values.bytes() + 2L * values);
    long footprint =
        plain.footprint()
            + reps.length
            + defs.length
            + 4L * ids.length
            + (filter == null ? 0 : filter.footprint())
            + seen.length
            + (dictionary == null ? 0 : dictionary.footprint() - categoryFootprint);
    return pages.size().thenApply(new EncodedSize(0, open / 2, footprint, largeDictionary())::plus);
  }

  /** The memory of its dictionary, if that has grown past the usual limit. */
  private long largeDictionary() {
    if (dictionary != null) {
      return limit.wasRaisedFor(dictionary.values) ? dictionary.footprint() - categoryFootprint : 0;
    }
    return usedDictionary != null && limit.wasRaisedFor(usedDictionary)
        ? usedDictionary.footprint()
        : 0;
  }

  /** From now on, a dictionary that is past the usual limit takes no more values. */
  void lowerDictionaryLimit() {
    limit.lower();
  }

  /** Is told what the footer said of each input chunk, and keeps it if all say the same. */
  void keepKeyValuesIfAll(List<KeyValue> more) {
    keyValues = keyValues == null || keyValues.equals(more) ? more : List.of();
  }

  @Override
  public void accept(Vector vector, @Nullable Page whole) {
    limit.observe(vector);
    if (isUndecided && limit.expectsRepeats()) {
      startDictionary();
    }
    if (isUndecided
        && entries == 0
        && vector.ids == null
        && (2 * vector.valueCount() >= pageEntries || 2 * vector.values.bytes() >= pageBytes)) {
      isUndecided = mayPay(vector.values.slice(0, Math.min(pageEntries, vector.values.count)));
    }
    if (whole != null && vector.valueCount() > 0 && isWorthKeeping(whole)) {
      MinMaxStats bounds = new MinMaxStats(leaf);
      bounds.add(vector.values, null, vector.valueCount());
      addToFilter(vector.values);
      keep(whole, vector.rows(), vector.valueCount(), bounds);
      return;
    }
    if (isUndecided && values == 0 && vector.ids != null) {
      startDictionary();
    }
    long valueBytes = 1L + vector.values.bytes() / Math.max(1, vector.values.count);
    int step =
        (int) Math.max(1, Math.min(STEP_ENTRIES, Math.min(STEP_BYTES, pageBytes) / valueBytes));
    for (int from = 0, to, value = 0; from < vector.entries; from = to) {
      if (vector.startsRow(from)) {
        checkLimits();
      }
      if (entries == 0
          && dictionary == null
          && !isUndecided
          && vector.ids == null
          && !leaf.isBoolean()
          && vector.startsRow(from)) {
        to = endOfFullPage(vector, from, value, step);
        if (to > from) {
          int end = value + vector.valuesBetween(from, to);
          addPlain(PageContent.of(leaf, vector.slice(from, to, value, end)), true);
          value = end;
          continue;
        }
      }
      to =
          endOfStep(
              vector, from, entries < pageEntries ? Math.min(step, pageEntries - entries) : 1);
      value += append(vector, from, to, value);
    }
  }

  /**
   * Where a page that starts at some entry is full, or else that entry. Such a page needs no copy
   * of its values. A list's last row may go on in the next vector, so it ends no page.
   */
  private int endOfFullPage(Vector vector, int from, int firstValue, int step) {
    int most = Math.min(vector.entries, from + pageEntries);
    int to = from;
    int value = firstValue;
    boolean isFull = false;
    while (to < most && !isFull) {
      int next = Math.min(most, to + (step < ALIGNMENT ? step : step / ALIGNMENT * ALIGNMENT));
      value += vector.valuesBetween(to, next);
      to = next;
      isFull = fillPage(to - from, vector.values.bytesBetween(firstValue, value), 1);
    }
    while (to < vector.entries && !vector.startsRow(to)) {
      to++;
    }
    return isFull && (to < vector.entries || vector.reps == null) ? to : from;
  }

  /** Whether a dictionary is worth a try. */
  private static boolean mayPay(ValueList first) {
    return first.count < MIN_PAGE_ENTRIES
        ? first.bytes() < (long) first.count * DictionaryLimit.USUAL_BYTES / 2
        : !Dictionary.areMostlyDistinct(first);
  }

  /** A step ends with a row and, if one is near, where the page could end too. */
  private int endOfStep(Vector vector, int from, int step) {
    int to = Math.min(vector.entries, from + step);
    int patience = step < ALIGNMENT && entries < pageEntries - ALIGNMENT ? to : to + STEP_ENTRIES;
    while (to < vector.entries
        && (!vector.startsRow(to) || (to < patience && !isAligned(entries + to - from)))) {
      to++;
    }
    return to;
  }

  private static boolean isAligned(int count) {
    return count % ALIGNMENT == 0;
  }

  @Override
  public boolean takesUnopened(Page page, Pages chunk) {
    // Deeper down, writers disagree on what counts as a null.
    Statistics statistics =
        leaf.maxDef() <= 1 && filter == null && isWorthKeeping(page) && format.trusts(page)
            ? chunk.statistics()
            : null;
    if (statistics == null
        || !statistics.isSetNull_count()
        || statistics.getNull_count() < 0
        || statistics.getNull_count() >= page.entries()) {
      return false;
    }
    MinMaxStats bounds = new MinMaxStats(leaf);
    if (bounds.adopt(statistics)) {
      keep(page, page.entries(), page.entries() - (int) statistics.getNull_count(), bounds);
    }
    return !bounds.isEmpty();
  }

  private void keep(Page page, int rows, int count, MinMaxStats bounds) {
    finishPage();
    pages.addCopy(page, rows, count, bounds);
  }

  private boolean isWorthKeeping(Page page) {

    return !page.hasIds()
        && dictionary == null
        && !isUndecided
        && !isCategorical
        && page.codec == format.codec()
        && page.end - page.body >= MIN_KEPT_PAGE
        && !page.hasOldLevels(leaf);
  }

  /** Returns how many values the entries hold. */
  private int append(Vector vector, int from, int to, int firstValue) {
    int count = vector.valuesBetween(from, to);
    if (vector.reps != null) {
      reps = grown(reps, entries + to - from);
      System.arraycopy(vector.reps, from, reps, entries, to - from);
    }
    if (count < to - from || hasNulls) {
      defs = grown(defs, entries + to - from);
      Arrays.fill(defs, hasNulls ? entries : 0, entries + to - from, (byte) leaf.maxDef());
      hasNulls = true;
      if (vector.defs != null) {
        System.arraycopy(vector.defs, from, defs, entries, to - from);
      }
    }
    if (dictionary != null) {
      ids = grown(ids, values + count + 1); // One more for keepDistinctIds.
      dictionary.addAll(vector, firstValue, firstValue + count, ids, values);
    } else if (vector.ids != null) {
      plain.addEach(vector.values, vector.ids, firstValue, firstValue + count);
    } else {
      plain.addRange(vector.values, firstValue, firstValue + count);
    }
    entries += to - from;
    values += count;
    return count;
  }

  private int[] grown(int[] array, int size) {
    return size <= array.length ? array : Arrays.copyOf(array, capacityFor(size));
  }

  private byte[] grown(byte[] array, int size) {
    return size <= array.length ? array : Arrays.copyOf(array, capacityFor(size));
  }

  private int capacityFor(int size) {
    return Math.max(size, Math.min(2 * size, pageEntries + STEP_ENTRIES));
  }

  private void addToFilter(ValueList more) {
    if (filter != null) {
      filter.add(more);
    }
  }

  private void checkLimits() {
    if (dictionary != null && limit.isPassedBy(dictionary.values)) {
      endDictionary();
    }
    if (fillPage(entries, plain.bytes(), isAligned(entries) ? 1 : 2)) {
      finishPage();
    }
  }

  /** Whether some entries fill a page, which may grow to so many times its usual size. */
  private boolean fillPage(int count, int plainBytes, int patience) {
    return count >= patience * pageEntries
        || plainBytes >= Math.min(PAGE_BYTES, patience * pageBytes);
  }

  /** The open page keeps its ids if its values would be too large for a page. */
  private void endDictionary() {
    settleCategories();
    isUndecided = false;
    if (dictionary != null && dictionary.values.bytesOf(ids, 0, values) > PAGE_BYTES) {
      finishPage();
    }
    leaveDictionary();
  }

  /** From here on values are plain, those of the open page too. */
  private void leaveDictionary() {
    if (dictionary != null) {
      plain.addEach(dictionary.values, ids, 0, values);
      dictionary = null;
    }
  }

  private void finishPage() {
    settleCategories();
    if (entries == 0) {
      return;
    } else if (isUndecided && values > 0) {
      isUndecided = false;
      if (mayPay(plain)) {
        startDictionary();
      }
    }
    int idWidth =
        dictionary == null
            ? 0
            : Math.max(1, RleBitPacked.widthFor(Math.max(0, dictionary.values.count - 1)));
    if (dictionary != null
        && usedDictionary == null
        && limited == null
        && values > 0
        && !limit.isTooEarlyToJudge(dictionary.values)
        && dictionary.values.bytes() + (long) values * idWidth / 8
            >= dictionary.values.bytesOf(ids, 0, values)) {
      leaveDictionary();
    }
    PageContent page = new PageContent(leaf, entries, reps, hasNulls ? defs : null, plain);
    if (dictionary != null && (values > 0 || isCategorical)) {
      usedDictionary = dictionary.values;
      PageContent.Body body = page.bodyOf(ids, values, idWidth);
      MinMaxStats bounds = new MinMaxStats(leaf);
      bounds.add(dictionary.values, ids, keepDistinctIds(dictionary.values.count));
      pages.add(pages.seal(body, bounds));
    } else {
      addPlain(page, false);
    }
    plain = plain.data.length > 4 * PAGE_BYTES ? new ValueList(leaf.width(), 0, 0) : plain;
    plain.clear();
    hasNulls = false;
    entries = 0;
    values = 0;
  }

  private void addPlain(PageContent page, boolean isImmutable) {
    int bytes = page.plain().bytes();
    addToFilter(page.plain());
    if (bytes >= MIN_SHARED_PAGE && bytes <= 2 * PAGE_BYTES && backlog.wantsMore()) {
      PageContent copy = isImmutable ? page : page.copy();
      pages.add(CompletableFuture.supplyAsync(() -> sealPlain(copy), backlog));
    } else {
      pages.add(sealPlain(page));
    }
  }

  private ChunkPages.Sealed sealPlain(PageContent page) {
    return pages.seal(page.plainBody(), page.plainBounds());
  }

  /** Moves one of each id to the front, and returns how many there are. */
  private int keepDistinctIds(int dictionarySize) {
    seen =
        dictionarySize + 8 <= seen.length
            ? seen
            : new byte[dictionarySize + dictionarySize / 2 + 8];
    byte[] marks = seen;
    int[] all = ids;
    // Of a small dictionary, the first values have mostly used every entry.
    int early = Math.min(values, 16 * dictionarySize);
    mark(0, early);
    if (early < values && Swar.count(marks, 0, dictionarySize, (byte) 0) > 0) {
      mark(early, values);
    }
    int distinct = 0;
    for (int first = 0; first < dictionarySize; first += 8) {
      if ((long) ValueList.LONGS.get(marks, first) != 0) {
        // Each id is written, and stays only if it is marked: a branch here could not be predicted.
        for (int id = first; id < first + 8; id++) {
          all[distinct] = id;
          distinct += marks[id];
        }
      }
    }
    Arrays.fill(marks, 0, dictionarySize, (byte) 0);
    return distinct;
  }

  private void mark(int from, int to) {
    byte[] marks = seen;
    int[] all = ids;
    for (int i = from; i < to; i++) {
      marks[all[i]] = 1;
    }
  }

  CompletableFuture<FinishedChunk> finish() {
    finishPage();
    if (usedDictionary != null) {
      addToFilter(usedDictionary);
    }
    ByteBuffer bloomFilter = filter == null ? null : filter.build();
    return pages
        .size()
        .thenApply(
            counted ->
                pages.finish(
                    usedDictionary, bloomFilter, Objects.requireNonNullElse(keyValues, List.of())));
  }
}
