package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.Vector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Reads one column chunk by rows, wherever its pages happen to end. */
final class ChunkReader implements AutoCloseable {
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

  /** Some entries of a page, and that page if they are all of it. */
  private record Part(Vector entries, @Nullable Page page, boolean standsAlone) {}

  private final Pages pages;
  private final LeafColumn leaf;
  private final boolean isTrusted;
  private final PageDecoder decoder;

  /** A page that has been read, and not decoded. */
  private @Nullable Page waiting;

  /** What is left of the page that was last decoded. */
  private Cursor<Vector> rest = Cursor.empty();

  private final Deque<Part> decoded = new ArrayDeque<>(2);
  private boolean isInPage;
  private boolean hasBegun;

  // The position in the first of the decoded parts.
  private int entry;
  private int value;

  ChunkReader(Pages pages) {
    this(pages, PageDecoder.LARGE_PAGE);
  }

  /** Reads nothing yet. It takes the size above which a page is streamed, and so is never whole. */
  ChunkReader(Pages pages, int largePage) {
    this.pages = pages;
    this.leaf = pages.leaf;
    this.isTrusted = pages.file.isTrusted;
    this.decoder = new PageDecoder(pages, largePage);
  }

  /** How far a reader has come, in a page and among its values. It holds none of them. */
  record Bookmark(Pages.Place place, int entry, int value) {}

  /** Returns null if another reader could not go on from here, or only slowly. */
  @Nullable Bookmark bookmark() {
    Part first = decoded.peek();
    return decoder.hasSpilled()
            || decoded.size() > 1
            || (first == null ? isInPage : first.page() == null)
        ? null
        : new Bookmark(pages.before(first == null ? waiting : first.page()), entry, value);
  }

  /** Goes on where another reader of the chunk has stopped. */
  void resume(Bookmark bookmark) {
    Page first = pages.dictionaryPage();
    if (first != null) {
      decoder.readDictionary(first);
    }
    pages.seek(bookmark.place());
    hasBegun = true;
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
        && (waiting = nextDataPage()) != null
        && waiting.entries() <= left) {
      left -= waiting.entries();
      waiting = null;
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
    Page page = nextDataPage();
    boolean isTaken =
        page != null
            && page.isLoaded()
            && isTrusted
            && leaf.maxRep() == 0
            && page.entries() == rows
            && !pages.hasNext()
            && receiver.takesUnopened(page, pages);
    waiting = isTaken ? null : page;
    return isTaken;
  }

  /**
   * How many of the next rows to take so that they hold about so many bytes, by the pages that they
   * are in. It is at least one, and ends with a page unless it is the most.
   */
  int rowsWithin(int mostRows, long bytes) {
    long rows = 0;
    long size = 0;
    Iterator<Part> known = List.copyOf(decoded).iterator();
    for (int from = entry, fromValue = value;
        rows < mostRows && size < bytes;
        from = 0, fromValue = 0) {
      Part part = known.hasNext() ? known.next() : decodeMore();
      if (part == null) {
        return mostRows;
      }
      Vector entries = part.entries();
      rows +=
          entries.reps == null
              ? entries.entries - from
              : Swar.count(entries.reps, from, entries.entries, (byte) 0);
      size +=
          entries.ids != null ? 0 : entries.values.bytesBetween(fromValue, entries.values.count);
    }
    return (int) Math.max(1, Math.min(mostRows, rows));
  }

  void transfer(int rows, Receiver receiver) {
    int left = rows;
    while (left > 0 || leaf.maxRep() > 0) {
      Part part = current();
      if (part == null) {
        break;
      }
      Vector current = part.entries();
      int from = entry;
      int fromValue = value;
      left = advance(current, left);
      if (entry > from) {
        boolean isWhole = from == 0 && entry == current.entries && part.standsAlone();
        receiver.accept(current.slice(from, entry, fromValue, value), isWhole ? part.page() : null);
      }
      if (entry < current.entries) {
        return;
      }
      decoded.remove();
      entry = 0;
      value = 0;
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
    int from = entry;
    int left = rows;
    for (int starts;
        entry + 64 <= current.entries
            && (starts = Swar.count(current.reps, entry, entry + 64, (byte) 0)) <= left;
        entry += 64) {
      left -= starts;
    }
    for (; entry < current.entries && (left > 0 || !current.startsRow(entry)); entry++) {
      left -= current.startsRow(entry) ? 1 : 0;
    }
    value += current.valuesBetween(from, entry);
    return left;
  }

  private @Nullable Part current() {
    return decoded.isEmpty() ? decodeMore() : decoded.element();
  }

  /** Adds a part to those that are decoded, and returns it unless the chunk has ended. */
  private @Nullable Part decodeMore() {
    Vector entries = rest.next();
    Page whole = null;
    if (entries == null) {
      Page page = waiting != null ? waiting : nextDataPage();
      waiting = null;
      if (page == null) {
        return null;
      }
      Cursor<Vector> all = decoder.decode(page);
      entries = requireNonNull(all.next());
      isInPage = entries.entries < page.entries();
      whole = isInPage ? null : page;
      rest = isInPage ? all : Cursor.empty();
    }
    if (!hasBegun && !entries.startsRow(0)) {
      throw pages.corrupt("it starts in the middle of a row");
    }
    hasBegun = true;
    // A row may run on into the next page. Arrow has let it do so in second-version pages too.
    boolean standsAlone =
        whole != null
            && whole.isLoaded()
            && isTrusted
            && (leaf.maxRep() == 0 || (entries.startsRow(0) && !pages.hasNext()));
    decoded.add(new Part(entries, whole, standsAlone));
    return decoded.getLast();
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
      decoder.readDictionary(any);
    } else if (any.entries() > 0) {
      decoder.decode(any).drain(entries -> {});
    }
  }

  /** Refuses a chunk that has more rows than were read. */
  void requireEnd() {
    if (current() != null) {
      throw pages.corrupt("it has more rows than its row group");
    }
  }

  @Override
  public void close() {
    decoder.close();
  }
}
