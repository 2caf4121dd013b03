package dev.divvy.table.internal.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Opens the files that stand for a dataset, and takes from them what it has not recorded. */
final class SampleReader {
  private static final int TOP_BYTES = 1 << 20;

  private SampleReader() {}

  /**
   * Opens CSV that another program has written. The run's options settle what its files leave open:
   * an escape that they have not needed yet, a rare delimiter, or a first line that may be a row.
   */
  static FormatReader openUnrecorded(
      TableSource samples, FormatOptions read, FormatOptions written, Runner runner) {
    FormatOptions dialect = borrowed(read, samples).with("escape", written.values().get("escape"));
    if (written.values().get("delimiter") instanceof Character delimiter
        && samples.files().stream()
            .flatMap(sample -> new String(topOf(sample.file()), ISO_8859_1).lines().limit(1))
            .anyMatch(line -> line.indexOf(delimiter) >= 0)) {
      dialect = dialect.with("delimiter", delimiter);
    }
    FormatReader files = open(samples, dialect, runner);
    return !written.get("header", Boolean.class, true)
            && files instanceof FormatReader.Text text
            && !text.isHeaderCertain()
        ? open(samples, dialect.with("header", false), runner)
        : files;
  }

  /**
   * What the user has said of an input, as far as it is true of a dataset's files too. These cannot
   * say by themselves which encoding or null they have, or that a first line like a row is their
   * header.
   */
  private static FormatOptions borrowed(FormatOptions given, TableSource samples) {
    FormatOptions dialect =
        FormatOptions.NONE.with("header", given.get("header", Boolean.class, false) ? true : null);
    for (DataFile sample :
        given.has("encoding") || given.has("nullText") ? samples.files() : List.<DataFile>of()) {
      byte[] top = topOf(sample.file());
      String text = new String(top, ISO_8859_1);
      if (!Transcoding.isUtf8(top, 0, text.lastIndexOf('\n') + 1)) {
        dialect = dialect.with("encoding", given.values().get("encoding"));
      }
      if (given.values().get("nullText") instanceof String word
          && Pattern.compile("(?m)(^|[,;|\t])" + Pattern.quote(word) + "([,;|\t]|$)")
              .matcher(text)
              .find()) {
        dialect = dialect.with("nullText", word);
      }
    }
    return dialect;
  }

  /** It is empty for a compressed file. */
  private static byte[] topOf(InputFile file) {
    try (InputStream in = file.openStream()) {
      return in.readNBytes(Suffix.isCompressed(file) ? 0 : TOP_BYTES);
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }

  /**
   * Reads all samples as one table. If they cannot be read together, the newest that can be read
   * stands for the dataset. Text whose first line looks like a row has no header.
   */
  static FormatReader open(TableSource samples, FormatOptions dialect, Runner runner) {
    List<List<DataFile>> choices = new ArrayList<>(List.of(samples.files()));
    samples.files().forEach(file -> choices.add(List.of(file)));
    boolean mayLackHeader =
        samples.suffix().format().traits().isDelimited() && !dialect.has("header");
    BadInputException first = null;
    for (FormatOptions options :
        mayLackHeader ? List.of(dialect, dialect.with("header", false)) : List.of(dialect)) {
      for (List<DataFile> files : choices) {
        try {
          return samples
              .suffix()
              .format()
              .reader(
                  new FileFormat.ReadRequest(
                      files, ReadSpec.byName(options), null, List.of(), runner));
        } catch (BadInputException e) {
          first = first == null ? e : first;
        }
      }
    }
    if (first instanceof BadFileException bad && bad.kind() == BadFileException.Kind.FILE_CHANGED) {
      // Where there is no lock, a compaction may have replaced the samples.
      throw new ConflictException(
          "another writer has replaced "
              + bad.path()
              + ", so this run wrote nothing; run it again");
    }
    // It is no fault of an input, so it must not be taken for one.
    throw new BadInputException(
        Message.of("cannot tell what the output's files are like: ", requireNonNull(first)), first);
  }

  /** Files that have changed since the record was made, and state another order, overrule it. */
  static WriteDefaults defaultsOf(DatasetLayout layout, FormatReader samples) {
    WriteDefaults own = layout.conventions().defaults();
    List<SortColumn> shown =
        samples instanceof FormatReader.Statistics files && !layout.isAsRecorded()
            ? files.contents().order()
            : List.of();
    if (shown.isEmpty()) {
      return own;
    }
    String column = ColumnNames.fold(String.join(".", shown.get(0).path()));
    boolean agrees =
        own.sortBy().stream()
                .map(ColumnNames::fold)
                .anyMatch(key -> key.equals(column) || key.startsWith(column + " "))
            || own.clusterBy().stream().map(ColumnNames::fold).anyMatch(column::equals);
    return agrees
        ? own
        : new WriteDefaults(
            own.size(),
            own.compression(),
            shown.stream().map(SortColumn::toString).toList(),
            List.of(),
            false);
  }

  /** Forgets how a key was computed if the files no longer have its column. */
  static DatasetLayout withoutLostKeys(DatasetLayout layout, FormatReader files) {
    TableSource old = layout.samples();
    List<PartitionSpec.Key> keys = old.partitioning().keys();
    List<Column> columns = new ArrayList<>(files.knownColumns());
    keys.stream()
        .filter(key -> key.derivedFrom() == null)
        .forEach(key -> columns.add(new Column(key.name(), key.type())));
    Map<String, Type> shown = new LinkedHashMap<>(layout.shownTypes());
    for (PartitionSpec.Key key : keys) {
      try {
        if (key.derivedFrom() != null) {
          KeyExpression.restore(key.derivedFrom(), columns, false);
        }
      } catch (BadInputException e) {
        // Text has no types, so only a missing column counts against it.
        if (old.suffix().format().traits().storesTypes()
            || ColumnNames.of(columns).stream()
                .noneMatch(requireNonNull(key.derivedFrom())::contains)) {
          shown.put(key.name(), key.type());
        }
      }
    }
    PartitionSpec kept =
        new PartitionSpec(
            keys.stream().filter(key -> !shown.containsKey(key.name())).toList(),
            old.partitioning().isSpelledAsValues());
    return new DatasetLayout(
        new TableSource(old.suffix(), old.files(), kept, old.listing(), old.passedOver()),
        shown,
        layout.conventions(),
        false);
  }
}
