package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.PageType;

/**
 * Decodes a chunk to learn where its bytes lie among its rows. It sets a mark on both sides of each
 * large row, and now and then among small ones.
 */
final class RowWeigher {
  private static final int MIN_STEP = 4 << 10;

  /** Marks move apart as the bytes grow, so that there are never more than some ten thousand. */
  private static final int STEPS = 2048;

  /**
   * What lies before a row: bytes of plain pages as they are stored, and of values that have ids.
   */
  private record Mark(long row, double stored, double named) {
    double bytes() {
      return stored + named;
    }
  }

  private final List<Mark> marks = new ArrayList<>(List.of(new Mark(0, 0, 0)));
  private Mark lastRow = marks.get(0);
  private long rows;
  private double stored;
  private double named;

  private RowWeigher() {}

  static PageOffsets.Chunk weigh(Pages pages) {
    RowWeigher weigher = new RowWeigher();
    long bytesOfIds = 0;
    long bytesOfValues = 0;
    try (PageDecoder decoder = new PageDecoder(pages, PageDecoder.LARGE_PAGE)) {
      while (pages.hasNext()) {
        Page page = pages.next();
        if (page.header.getType() == PageType.DICTIONARY_PAGE) {
          decoder.readDictionary(page);
          bytesOfIds += page.storedBytes();
        } else if (page.entries() > 0) {
          decoder.decode(page).drain(entries -> weigher.add(entries, page));
          bytesOfIds += page.hasIds() ? page.storedBytes() : 0;
          bytesOfValues += page.hasIds() ? 0 : page.storedBytes();
        }
      }
    }
    return weigher.finish(bytesOfValues, bytesOfIds);
  }

  private void add(Vector entries, Page page) {
    double ratio =
        (double) page.storedBytes() / Math.max(1, page.header.getUncompressed_page_size());
    double storedShare = page.hasIds() ? 0 : ratio;
    int namedShare = page.hasIds() ? 1 : 0;
    for (int entry = 0, value = 0; entry < entries.entries; entry++) {
      if (entries.startsRow(entry)) {
        startRow();
      }
      if (entries.def(entry) == entries.leaf.maxDef()) {
        int slot = entries.slot(value++);
        int bytes = entries.values.bytesBetween(slot, slot + 1);
        stored += storedShare * bytes;
        named += namedShare * bytes;
      }
    }
  }

  private void startRow() {
    Mark here = new Mark(rows++, stored, named);
    Mark last = marks.get(marks.size() - 1);
    if (here.bytes() - last.bytes() >= Math.max(MIN_STEP, last.bytes() / STEPS)) {
      if (lastRow.row() > last.row()) {
        marks.add(lastRow);
      }
      marks.add(here);
    }
    lastRow = here;
  }

  /**
   * Scales the marks to the bytes of the chunk, since decoded values can be far larger than their
   * pages. The dictionary and the pages of ids are shared among the values that have ids.
   */
  private PageOffsets.Chunk finish(long bytesOfValues, long bytesOfIds) {
    startRow();
    marks.add(lastRow);
    double storedRatio = bytesOfValues / Math.max(1, stored);
    double namedRatio = bytesOfIds / Math.max(1, named);
    return new PageOffsets.Chunk(
        marks.stream().mapToLong(Mark::row).toArray(),
        marks.stream()
            .mapToLong(mark -> (long) (storedRatio * mark.stored() + namedRatio * mark.named()))
            .toArray());
  }
}
