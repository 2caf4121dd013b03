package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Reads one column chunk by rows, wherever its pages happen to end. */
final class ChunkReader {
  /**
   * Takes entries, and with them the page that they are all of, if it could be written as it is.
   */
  interface Receiver {
    void accept(Vector entries, @Nullable Page whole);

    /** Is offered a chunk's only page, still compressed. */
    default boolean takesUnopened(Page page, Pages chunk) {
      return false;
    }
  }

  private final Pages pages;
  private final LeafColumn leaf;
  private final boolean isTrusted;
  private final PageDecoder decoder;
  private @Nullable Page page;
  private @Nullable Vector vector;
  private int entry;
  private int value;
  private long decoded;

  /** Reads nothing yet. */
  ChunkReader(Pages pages) {
    this.pages = pages;
    this.leaf = pages.leaf;
    this.isTrusted = pages.file.isTrusted;
    this.decoder = new PageDecoder(leaf);
  }

  /** How far a reader has come, in a page and among its values. It holds none of them. */
  record Bookmark(Pages.Place place, int entry, int value) {}

  Bookmark bookmark() {
    return new Bookmark(pages.before(page), vector == null ? 0 : entry, value);
  }

  /** Goes on where another reader of the chunk has stopped. */
  void resume(Bookmark bookmark) {
    dictionary();
    pages.seek(bookmark.place());
    decoded = 1;
    if (bookmark.entry() > 0) {
      current();
      entry = bookmark.entry();
      value = bookmark.value();
    }
  }

  void skip(int rows) {
    int left = rows;
    // Where an entry is a row, whole pages can be passed over without being decompressed.
    while (leaf.maxRep() == 0
        && isTrusted
        && left > 0
        && (page = nextDataPage()) != null
        && page.entries() <= left) {
      left -= page.entries();
      page = null;
    }
    if (left > 0) {
      transfer(left, (entries, whole) -> {});
    }
  }

  /**
   * Hands over a whole chunk without decompressing it, if it is one page and the receiver wants it.
   * Most of the bytes of small files are in such pages.
   */
  boolean transferUnopened(int rows, Receiver receiver) {
    page = nextDataPage();
    boolean isTaken =
        page != null
            && isTrusted
            && leaf.maxRep() == 0
            && page.entries() == rows
            && !pages.hasNext()
            && receiver.takesUnopened(page, pages);
    page = isTaken ? null : page;
    return isTaken;
  }

  void transfer(int rows, Receiver receiver) {
    int left = rows;
    while (left > 0 || leaf.maxRep() > 0) {
      Vector current = current();
      if (current == null) {
        break;
      }
      int from = entry;
      int fromValue = value;
      left = advance(current, left);
      if (entry > from) {
        boolean isWhole = from == 0 && entry == current.entries && standsAlone(current);
        receiver.accept(current.slice(from, entry, fromValue, value), isWhole ? page : null);
      }
      if (entry < current.entries) {
        return;
      }
      page = null;
      vector = null;
    }
    if (left > 0) {
      throw pages.corrupt("it has fewer rows than its row group");
    }
  }

  /** Moves over at most {@code rows} rows, with whatever is left of the row before them. */
  private int advance(Vector current, int rows) {
    if (current.reps == null) {
      int taken = Math.min(rows, current.entries - entry);
      value += current.valuesBetween(entry, entry + taken);
      entry += taken;
      return rows - taken;
    }
    int left = rows;
    for (; entry < current.entries && (left > 0 || !current.startsRow(entry)); entry++) {
      left -= current.startsRow(entry) ? 1 : 0;
      value += current.def(entry) == leaf.maxDef() ? 1 : 0;
    }
    return left;
  }

  /** A row may run on into the next page. Arrow has let it do so in second-version pages too. */
  private boolean standsAlone(Vector entries) {
    return isTrusted && (leaf.maxRep() == 0 || (entries.startsRow(0) && !pages.hasNext()));
  }

  private @Nullable Vector current() {
    if (vector == null) {
      boolean isFirst = decoded++ == 0;
      Page next = page != null ? page : nextDataPage();
      if (next != null) {
        Vector entries = pages.decoding(next, () -> decoder.decode(next));
        if (isFirst && !entries.startsRow(0)) {
          throw pages.corrupt("it starts in the middle of a row");
        }
        page = next;
        vector = entries;
        entry = 0;
        value = 0;
      }
    }
    return vector;
  }

  private @Nullable Page nextDataPage() {
    while (pages.hasNext()) {
      Page next = pages.next();
      if (next.entries() > 0) {
        return next;
      }
      decode(next);
    }
    return null;
  }

  /** Refuses a page that cannot be decoded, and keeps the values of a dictionary page. */
  void decode(Page any) {
    if (any.header.getType() == PageType.DICTIONARY_PAGE) {
      pages.decoding(any, () -> decoder.readDictionary(any));
    } else if (any.entries() > 0) {
      pages.decoding(any, () -> decoder.decode(any));
    }
  }

  /** Reads only the first page, and returns its values if it is a dictionary. */
  @Nullable ValueList dictionary() {
    Page first = pages.hasNext() ? pages.next() : null;
    return first != null && first.header.getType() == PageType.DICTIONARY_PAGE
        ? pages.decoding(first, () -> decoder.readDictionary(first))
        : null;
  }

  /** Refuses a chunk that has more rows than were read. */
  void requireEnd() {
    if (current() != null) {
      throw pages.corrupt("it has more rows than its row group");
    }
  }
}
