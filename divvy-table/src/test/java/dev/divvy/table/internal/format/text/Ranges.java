package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.Divvy;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowRef;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Reads a file in ranges of any size, so that a few records can meet every kind of boundary. */
public final class Ranges {
  private Ranges() {}

  /** The records of a file that has no header. */
  public static List<RowRef> read(Divvy divvy, InputFile file, Syntax syntax, int rangeBytes) {
    Plan<RowRef> records =
        new Plan.Source<>(
            "ranges",
            1,
            (partition, task) -> {
              TextFile text = TextFile.open(file, UTF_8, false);
              ScanCollector harvest =
                  new ScanCollector(0, file, syntax, 1, null, new AtomicInteger(), task);
              return new RangeReader(text.byPosition(), 0, syntax, harvest, rangeBytes)
                  .blocks(Split.whole(0), task)
                  .onClose(text::release);
            });
    return Internals.from(divvy, records).collect();
  }
}
