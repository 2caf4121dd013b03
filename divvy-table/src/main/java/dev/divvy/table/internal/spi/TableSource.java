package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.plan.Runner;
import dev.divvy.report.Finding;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The files that hold a table's rows at one moment.
 *
 * @param suffix the first file's, or else the usual one of the format that they all have
 * @param listing all that was named or found, which no output may overlap
 * @param passedOver the names of the files and folders that lie among the data, and are not read
 * @param assumed what was taken for granted, where the table itself does not say
 */
public record TableSource(
    Suffix suffix,
    List<DataFile> files,
    PartitionSpec partitioning,
    Listing listing,
    List<String> passedOver,
    List<Finding> assumed) {
  /** One that leaves nothing to assume. */
  public TableSource(
      Suffix suffix,
      List<DataFile> files,
      PartitionSpec partitioning,
      Listing listing,
      List<String> passedOver) {
    this(suffix, files, partitioning, listing, passedOver, List.of());
  }

  /** Whether a log says which files count, so that the table is best fixed where it lies. */
  public boolean hasLog() {
    return !files.isEmpty() && files.get(0).file().isImmutable();
  }

  /** Names what was passed over, for a result that has no list of it. */
  public Optional<Finding> notRead() {
    return passedOver.stream()
        .findFirst()
        .map(
            first ->
                new Finding(
                    Finding.Kind.FILES_NOT_READ,
                    first
                        + (passedOver.size() > 1
                            ? ", like " + (passedOver.size() - 1) + " more,"
                            : "")
                        + " lies among the data, and was not read"));
  }

  /** Some of the files, as a table with no partitions. */
  public TableSource only(List<DataFile> some) {
    List<InputFile> bare = some.stream().map(data -> data.file().withoutFolders()).toList();
    return new TableSource(
        Suffix.of(bare.get(0).name(), suffix.format()),
        IntStream.range(0, bare.size())
            .mapToObj(
                i ->
                    new DataFile(
                        bare.get(i),
                        PartitionValues.NONE,
                        some.get(i).deletes(),
                        some.get(i).fills()))
            .toList(),
        PartitionSpec.NONE,
        new Listing(List.of(), bare),
        List.of());
  }

  /** The same table with other files, as if only those had been listed. */
  public TableSource with(List<DataFile> others) {
    return new TableSource(
        suffix,
        others,
        partitioning,
        listing.withFiles(others.stream().map(DataFile::file).toList()),
        passedOver,
        assumed);
  }

  /** The same table, with only the files that pass a test. */
  public TableSource where(Predicate<InputFile> wanted) {
    return new TableSource(
        suffix,
        files.stream().filter(data -> wanted.test(data.file())).toList(),
        partitioning,
        listing,
        passedOver,
        assumed);
  }

  /** As {@link FileFormat#bySchema}. */
  public List<TableSource> bySchema(
      ReadSpec options, Runner runner, BiConsumer<InputFile, BadInputException> damaged) {
    return suffix
        .format()
        .bySchema(new FileFormat.ReadRequest(files, options, null, List.of(), runner), damaged)
        .stream()
        .map(set -> where(Set.copyOf(set)::contains))
        .toList();
  }
}
