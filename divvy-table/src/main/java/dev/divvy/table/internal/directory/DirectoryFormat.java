package dev.divvy.table.internal.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.OldOutput;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.NoMatchException;
import dev.divvy.table.internal.spi.PartitionFilter;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Takes any name for files and folders. A folder named {@code column=value} is a partition. */
public final class DirectoryFormat implements TableFormat.Listed {
  /** For {@link ServiceLoader}. */
  public DirectoryFormat() {}

  @Override
  public boolean claims(String name) {
    return true;
  }

  @Override
  public boolean isFallback() {
    return true;
  }

  @Override
  public TableSource open(List<String> names, ReadSpec options) {
    return open(list(names, options), names, options);
  }

  private TableSource openGoodPart(
      Listing whole, String name, ReadSpec options, Consumer<BadFileException> leftOut) {
    Listing listing = whole;
    while (true) {
      try {
        return open(listing, List.of(name), options);
      } catch (BadFileException e) {
        List<InputFile> all = listing.files();
        List<String> folder =
            all.stream()
                .filter(file -> file.name().equals(e.path()))
                .findAny()
                .orElseThrow(() -> e)
                .folders();
        listing =
            listing.withFiles(all.stream().filter(file -> !file.folders().equals(folder)).toList());
        if (listing.files().stream().allMatch(file -> Suffix.of(file.name()).isEmpty())) {
          throw e;
        }
        leftOut.accept(e);
      }
    }
  }

  @Override
  public TableSource open(Listing listing, List<String> names, ReadSpec options) {
    DataFiles data =
        DataFiles.of(
            listing,
            options.format() == null ? null : FileFormats.named(options.format()),
            String.join(", ", names));
    Map<List<String>, PartitionValues> parsed = new HashMap<>();
    List<DataFile> files =
        data.files().stream()
            .map(
                file ->
                    new DataFile(
                        file, parsed.computeIfAbsent(file.folders(), PartitionValues::parse)))
            .toList();
    boolean isFlat = parsed.values().stream().allMatch(PartitionValues.NONE::equals);
    return new TableSource(
        data.suffix(),
        files,
        isFlat
            ? PartitionSpec.NONE
            : DatasetFile.above(
                files.get(files.size() - 1).file().path(), listing.unfinished().markers()),
        listing,
        data.passedOver());
  }

  @Override
  public Listing list(List<String> names, ReadSpec options) {
    PartitionFilter filter = options.where();
    if (filter == null) {
      return Listing.of(names);
    }
    List<PartitionFilter.TypedKey> declared = typesOfKeys(names.get(0), options);
    Set<String> keys = new LinkedHashSet<>();
    Predicate<List<String>> allowed =
        folders -> {
          PartitionValues found = PartitionValues.parse(folders);
          keys.addAll(found.columns());
          return filter.allows(found, declared);
        };
    Listing entered = Listing.of(names, folder -> allowed.test(List.of(folder)));
    List<InputFile> chosen =
        entered.files().stream()
            .filter(
                file ->
                    allowed.test(file.folders())
                        && filter
                            .missingFrom(PartitionValues.parse(file.folders()).columns())
                            .isEmpty())
            .toList();
    List<String> unknown = filter.missingFrom(List.copyOf(keys));
    // The keys below a folder that was not entered are unknown.
    if (!unknown.isEmpty()
        && (!entered.files().isEmpty() || unknown.size() == filter.conditions().size())) {
      throw new BadInputException(
          Message.of(
              Option.WHERE,
              " chooses partition folders, and none is named for '",
              unknown.get(0),
              "'; ",
              keys.isEmpty()
                  ? "there are none below the input"
                  : "the keys are " + ColumnNames.list(List.copyOf(keys))));
    } else if (chosen.isEmpty()) {
      throw new NoMatchException(String.join(", ", names), filter);
    }
    return entered.withFiles(chosen);
  }

  /**
   * The types that the user gives, and then those that the dataset has recorded. A key that is
   * recorded as text only because it came from CSV or JSON has none.
   */
  private static List<PartitionFilter.TypedKey> typesOfKeys(String name, ReadSpec options) {
    List<Column> given = Objects.requireNonNullElse(options.schema(), List.of());
    List<PartitionFilter.TypedKey> types =
        new ArrayList<>(given.stream().map(PartitionFilter.TypedKey::new).toList());
    String folder = name.replaceFirst("(?s)[^/]*[*?\\[{].*", "");
    for (PartitionSpec.Key key :
        DatasetFile.of(Location.of(folder.isEmpty() ? "." : folder), Map.of()).keys()) {
      if ((key.type() != Type.STRING || key.stored() != null)
          && ColumnNames.indexOf(ColumnNames.of(given), key.name()) < 0) {
        List<String> categories =
            key.stored() == null || key.type() != Type.STRING
                ? List.of()
                : key.stored().categories();
        types.add(
            new PartitionFilter.TypedKey(
                new Column(key.name(), key.type()),
                categories.stream()
                    .map(category -> new String(Base64.getDecoder().decode(category), UTF_8))
                    .toList()));
      }
    }
    return types;
  }

  @Override
  public void requireWritable(String name, Transaction.Mode mode, WriteSpec options) {
    if (mode == Transaction.Mode.REPLACE
        && (name.equals(InputFile.STANDARD) || Location.of(name).isFile())) {
      throw new BadInputException(
          Message.of(
              Option.IN_PLACE,
              " works on a folder, and ",
              name,
              " is not one; name its folder, or write a copy with ",
              Option.OUTPUT));
    } else if (mode == Transaction.Mode.REPLACE) {
      OldOutput.requireReplaceable(name, false, options.commits().mayBeNonAtomic());
    }
  }

  @Override
  public Dataset dataset(String name, ReadSpec reading, WriteSpec writing) {
    return new DirectoryDataset(
        name,
        writing,
        () -> list(List.of(name), reading),
        (listing, leftOut) -> openGoodPart(listing, name, reading, leftOut));
  }
}
