package dev.divvy.table;

import dev.divvy.Divvy;
import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.layout.Amounts;
import dev.divvy.layout.Layout;
import dev.divvy.plan.Origin;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Task;
import dev.divvy.storage.InputFile;
import dev.divvy.storage.Listing;
import dev.divvy.table.csv.CsvDecoder;
import dev.divvy.table.format.ColumnNames;
import dev.divvy.table.format.Decoder;
import dev.divvy.table.format.Suffix;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.option.Compression;
import dev.divvy.table.text.Rejects;
import dev.divvy.verb.Verbs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Files that are read as one table. */
final class Dataset {
  /** The note that a task leaves when it has read a file to its end. */
  record FileRead(String name, long rows) implements Serializable {}

  private final Listing listing;
  private final DataFiles data;
  private final ReadOptions options;
  private final @Nullable Rejects rejects;
  private final Decoder decoder;

  Dataset(Divvy divvy, List<String> inputs, ReadOptions options) {
    this.listing = Listing.of(inputs);
    this.data = DataFiles.of(listing, options.format, String.join(", ", inputs));
    this.options = options;
    this.rejects =
        options.rejects == null
            ? null
            : new Rejects(options.rejects, divvy.runner().openScratchFile());
    this.decoder = Formats.decoder(data, options, rejects);
  }

  Listing listing() {
    return listing;
  }

  List<InputFile> files() {
    return data.files();
  }

  List<String> passedOver() {
    return data.passedOver();
  }

  Suffix suffix() {
    return data.suffix();
  }

  Decoder decoder() {
    return decoder;
  }

  Optional<Rejects> rejects() {
    return Optional.ofNullable(rejects);
  }

  List<String> header() {
    return decoder instanceof CsvDecoder csv && csv.hasHeader()
        ? ColumnNames.of(csv.columns())
        : List.of();
  }

  /** One partition a file, but several for a file that is larger than the split size. */
  Plan<Tuple> plan(Origin origin) {
    List<Plan<Tuple>> parts = new ArrayList<>();
    int from = 0;
    for (int i = 0; i < files().size(); i++) {
      InputFile file = files().get(i);
      if (file.size() > options.splitSize
          && Suffix.compressionOf(file.name()) == Compression.NONE) {
        parts.add(source(IntStream.range(from, i).toArray()));
        parts.add(
            split(source(i), Layout.checkCount((file.size() - 1) / options.splitSize + 1), origin));
        from = i + 1;
      }
    }
    parts.add(source(IntStream.range(from, files().size()).toArray()));
    return parts.size() == 1 ? parts.get(0) : new Plan.Union<>(parts);
  }

  /** Where a record starts is known only once all before it has been scanned, hence measuring. */
  private static Plan<Tuple> split(Plan<Tuple> file, int count, Origin origin) {
    return Verbs.measured(
        file,
        origin,
        OptionalInt.of(count),
        false,
        (sizes, job) -> {
          long[] cuts = new long[count + 1];
          Arrays.setAll(
              cuts, i -> sizes.rowsWithin((long) ((double) sizes.totalBytes() * i / count)));
          cuts[count] = sizes.totalRows();
          return sizes.cut(origin, cuts);
        });
  }

  private Plan<Tuple> source(int... indexes) {
    String name =
        indexes.length == 1
            ? files().get(indexes[0]).name()
            : Amounts.count(indexes.length, suffix().format() + " file");
    return new Plan.Source<>(
        "read " + name, indexes.length, (partition, task) -> read(indexes[partition], task));
  }

  private Cursor<Block<Tuple>> read(int index, Task task) {
    Cursor<Block<Tuple>> blocks = decoder.read(index, task);
    return new Cursor<Block<Tuple>>() {
      private long rows;
      private boolean ended;

      @Override
      public @Nullable Block<Tuple> next() {
        Block<Tuple> block = ended ? null : blocks.next();
        if (block != null) {
          rows += block.rows();
        } else if (!ended) {
          ended = true;
          task.note(index, new FileRead(files().get(index).name(), rows));
        }
        return block;
      }

      @Override
      public void close() {
        blocks.close();
      }
    };
  }

  /** A file is scanned once and copied later, which is right only if it has stayed the same. */
  void requireUnchanged() {
    for (InputFile file : files()) {
      if (!file.isUnchanged()) {
        throw file.changed();
      }
    }
  }
}
