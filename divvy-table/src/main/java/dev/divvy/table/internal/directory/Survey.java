package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.type.Type;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a folder is like before a write. Its files decide the format, the columns and the names of
 * the keys. {@link DatasetFile} adds what no file shows, as far as the files bear it out.
 */
final class Survey {
  private final DatasetFile noted;
  private final Samples samples;
  private final @Nullable DatasetLayout layout;

  /** For a compaction, a partition folder stands for the dataset around it. */
  Survey(String name, boolean isInPlace) {
    Location root = Location.of(name).real();
    Location top = root;
    while (isInPlace
        && Names.isPartitionFolder(top.name())
        && !top.resolve(DatasetFile.NAME).exists()) {
      top = requireNonNull(top.parent());
    }
    boolean isInner = !top.equals(root) && top.resolve(DatasetFile.NAME).exists();
    this.noted = DatasetFile.in(isInner ? top : root);
    this.samples =
        isInner
            ? Samples.of(top.toString(), top, noted.model())
            : Samples.of(name, root, noted.model());
    this.layout = samples.files().isEmpty() ? null : layoutOf(samples.files());
    InputFile stranger = samples.stranger();
    if (layout == null && stranger != null && !isInPlace) {
      throw new BadInputException(
          stranger.name()
              + " may hold rows, in a format that Divvy cannot tell or write; choose another output");
    }
  }

  private DatasetLayout layoutOf(List<InputFile> files) {
    // A stray export or list beside the data does not decide.
    Map<FileFormat, Long> counts =
        files.stream()
            .collect(
                Collectors.groupingBy(Survey::formatOf, LinkedHashMap::new, Collectors.counting()));
    FileFormat format =
        Collections.max(
            counts.keySet(),
            Comparator.<FileFormat, Long>comparing(own -> requireNonNull(counts.get(own)))
                .thenComparing(own -> own.traits().storesTypes()));
    InputFile newest =
        files.stream().filter(file -> formatOf(file).equals(format)).findFirst().orElseThrow();
    List<String> keys = PartitionValues.parse(newest.folders()).columns();
    List<DataFile> alike =
        files.stream()
            .map(file -> new DataFile(file, PartitionValues.parse(file.folders())))
            .filter(data -> data.partition().columns().equals(keys))
            .filter(data -> formatOf(data.file()).equals(format))
            .toList();
    boolean holds = noted.describes(format, alike);
    PartitionSpec recorded = holds ? noted.partitioning() : PartitionSpec.NONE;
    Map<String, Type> shown = new LinkedHashMap<>();
    for (String key : keys) {
      if (recorded.find(key).isEmpty()) {
        shown.put(
            key, samples.typeOf(key).orElse(noted.shownTypes().getOrDefault(key, Type.STRING)));
      }
    }
    Conventions conventions = holds ? noted.conventions() : Conventions.NONE;
    WriteDefaults own = conventions.defaults();
    if (!samples.areAsNoted()) {
      // Whoever has rewritten the files may have chosen another codec.
      Goal size = own.size() != null ? own.size() : samples.size();
      own = new WriteDefaults(size, null, own.sortBy(), own.clusterBy(), false);
    }
    return new DatasetLayout(
        new TableSource(
            Suffix.of(newest.name(), format),
            alike,
            recorded,
            new Listing(List.of(), alike.stream().map(DataFile::file).toList()),
            List.of()),
        shown,
        conventions.with(own),
        samples.areAsNoted());
  }

  private static FileFormat formatOf(InputFile file) {
    return Suffix.of(file.name())
        .map(Suffix::format)
        .or(() -> FileFormats.bySignature(file))
        .orElseThrow(file::changed);
  }

  /** It is empty if the folder has no rows. */
  Optional<DatasetLayout> layout() {
    return Optional.ofNullable(layout);
  }

  /** The size that a run was told, as against one that the files only show. */
  private @Nullable Goal statedSize() {
    Goal size = layout == null ? null : layout.conventions().defaults().size();
    return size != null && size.equals(noted.conventions().defaults().size()) ? size : null;
  }

  /** What a compaction follows. */
  WriteDefaults defaults() {
    WriteDefaults own = layout == null ? WriteDefaults.NONE : layout.conventions().defaults();
    return new WriteDefaults(statedSize(), own.compression(), own.sortBy(), own.clusterBy(), false);
  }

  /** An old file whose permissions new ones get, or none. */
  List<InputFile> models() {
    return samples.files().stream().limit(1).toList();
  }

  /**
   * What {@link DatasetFile} has to say after a write that keeps the old files.
   *
   * @param written the new files, by their paths
   * @param hasGrown whether they have fields that the old ones lack
   */
  DatasetFile after(
      PartitionSpec keys, Map<String, NewFile> written, Conventions conventions, boolean hasGrown) {
    DatasetFile.Model model =
        samples.areAsNoted() && !hasGrown ? noted.model() : DatasetFile.Model.among(written);
    if (layout == null) {
      return new DatasetFile(keys, Map.of(), conventions, model);
    }
    PartitionSpec recorded = layout.samples().partitioning();
    List<PartitionSpec.Key> all =
        keys.keys().stream()
            .flatMap(
                key ->
                    recorded
                        .find(key.name())
                        .filter(old -> old.derivedFrom() == null || key.derivedFrom() != null)
                        .or(() -> Optional.of(key).filter(own -> own.derivedFrom() != null))
                        .stream())
            .toList();
    // A size that the files only showed must not keep a compaction from joining them.
    WriteDefaults own = conventions.defaults();
    WriteDefaults stated =
        new WriteDefaults(statedSize(), own.compression(), own.sortBy(), own.clusterBy(), false);
    return new DatasetFile(
        new PartitionSpec(all, false), layout.shownTypes(), conventions.with(stated), model);
  }

  boolean isNoted(DatasetFile description) {
    return description.equals(noted);
  }
}
