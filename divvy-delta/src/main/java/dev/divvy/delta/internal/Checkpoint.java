package dev.divvy.delta.internal;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The whole state of a table at one version, in one file or in several. */
record Checkpoint(long version, List<FileStatus> parts) {
  private static final Pattern NAME =
      Pattern.compile(
          "(\\d{20})\\.checkpoint(?:\\.\\d{10}\\.(\\d{10})|\\.([^.]+))?\\.(?:parquet|json)");
  private static final Type TEXTS = new Type.ListOf(Type.STRING);
  private static final Type PROPERTIES = new Type.MapOf(Type.STRING, Type.STRING);

  /** A checkpoint's removals are only for VACUUM, so they are not read. */
  private static final List<TableField> ACTIONS =
      List.of(
          action(
              "add",
              text("path"),
              new Column("partitionValues", PROPERTIES),
              number("size"),
              number("baseRowId"),
              number("defaultRowCommitVersion"),
              text("clusteringProvider"),
              action(
                      "deletionVector",
                      text("storageType"),
                      text("pathOrInlineDv"),
                      number("offset"),
                      number("sizeInBytes"),
                      number("cardinality"))
                  .column()),
          action(
              "metaData",
              text("id"),
              text("name"),
              text("description"),
              number("createdTime"),
              action("format", text("provider"), new Column("options", PROPERTIES)).column(),
              text("schemaString"),
              new Column("partitionColumns", TEXTS),
              new Column("configuration", PROPERTIES)),
          action(
              "protocol",
              number("minReaderVersion"),
              number("minWriterVersion"),
              new Column("readerFeatures", TEXTS),
              new Column("writerFeatures", TEXTS)),
          action(
              "domainMetadata",
              text("domain"),
              text("configuration"),
              new Column("removed", Type.BOOLEAN)),
          action("txn", text("appId"), number("version")),
          action("sidecar", text("path"), number("sizeInBytes")));

  private static TableField action(String name, Column... members) {
    return TableField.of(name, new Type.Struct(List.of(members)));
  }

  private static Column text(String name) {
    return new Column(name, Type.STRING);
  }

  private static Column number(String name) {
    return new Column(name, Type.LONG);
  }

  /** The highest version that any file of a checkpoint has, whole or not; or else -1. */
  static long newestVersion(List<FileStatus> files) {
    return files.stream()
        .map(file -> NAME.matcher(file.location().name()))
        .filter(Matcher::matches)
        .mapToLong(name -> Long.parseLong(name.group(1)))
        .max()
        .orElse(-1);
  }

  /** Those from some version on that have all their parts, with the newest first. */
  static List<Checkpoint> since(long oldest, List<FileStatus> files) {
    Map<String, List<FileStatus>> parts = new HashMap<>();
    List<Checkpoint> complete = new ArrayList<>();
    for (FileStatus file : files) {
      Matcher name = NAME.matcher(file.location().name());
      if (name.matches() && file.size() > 0) {
        List<FileStatus> found =
            parts.computeIfAbsent(
                name.group(1) + name.group(2) + name.group(3), first -> new ArrayList<>());
        found.add(file);
        long version = Long.parseLong(name.group(1));
        if (found.size() == (name.group(2) == null ? 1 : Long.parseLong(name.group(2)))
            && version >= oldest) {
          complete.add(new Checkpoint(version, List.copyOf(found)));
        }
      }
    }
    complete.sort(Comparator.comparingLong(Checkpoint::version).reversed());
    return complete;
  }

  /**
   * Whether reading it would fail if it were cut short. Parquet ends in a footer, but JSON that is
   * cut after a line looks whole, unless {@code _last_checkpoint} states its size.
   */
  boolean showsDamage() throws IOException {
    return !isJson() || statedSize() != null;
  }

  private boolean isJson() {
    return parts.get(0).location().name().endsWith(".json");
  }

  private @Nullable Long statedSize() throws IOException {
    Location file = parts.get(0).location();
    try {
      Struct stated =
          Struct.parse(file.resolveSibling("_last_checkpoint").readText())
              .childOrEmpty("v2Checkpoint");
      return stated.text("path").endsWith(file.name()) ? stated.numberOrNull("sizeInBytes") : null;
    } catch (NoSuchFileException | Struct.MalformedException e) {
      return null; // That file is only a hint, and is not replaced atomically.
    }
  }

  void forEachAction(Consumer<Struct> consumer) throws IOException {
    Long stated = isJson() ? statedSize() : null;
    if (stated != null && stated != parts.get(0).size()) {
      throw new Struct.MalformedException(parts.get(0).location().name() + " is cut short");
    }
    Deque<InputFile> left = new ArrayDeque<>();
    parts.forEach(part -> left.add(DeltaLog.inputOf(part)));
    Location sidecars = parts.get(0).location().resolveSibling("_sidecars");
    Consumer<Struct> following =
        action ->
            action
                .child("sidecar")
                .ifPresentOrElse(
                    sidecar ->
                        left.add(
                            fileAt(
                                Paths.resolve(sidecars, sidecar.text("path")),
                                sidecar.number("sizeInBytes"))),
                    () -> consumer.accept(action));
    for (InputFile file = left.poll(); file != null; file = left.poll()) {
      if (file.name().endsWith(".json")) {
        DeltaLog.forEachLine(file, following);
      } else {
        forEachRow(file, following);
      }
    }
  }

  private static InputFile fileAt(Location path, long size) {
    return InputFile.immutable(path, path.toString(), List.of(), size);
  }

  private static void forEachRow(InputFile file, Consumer<Struct> consumer) {
    Snapshots.parquet()
        .readAlone(file, new TableSchema(ACTIONS, false, false))
        .flatMap(Projection.all(ACTIONS.stream().map(TableField::column).toList())::decode)
        .drain(
            batch -> {
              for (int row = 0; row < batch.rows(); row++) {
                for (int action = 0; action < ACTIONS.size(); action++) {
                  Object value = batch.value(row, action);
                  if (value != null) {
                    consumer.accept(new Struct(Map.of(ACTIONS.get(action).name(), value)));
                  }
                }
              }
            });
  }
}
