package dev.divvy.delta.internal;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The whole state of a table at one version, in one file or in several. */
record Checkpoint(long version, List<FileStatus> parts) {
  static final String HINT = "_last_checkpoint";
  static final String SIDECARS = "_sidecars";

  private static final Pattern NAME =
      Pattern.compile(
          "(\\d{20})\\.checkpoint(?:\\.\\d{10}\\.(\\d{10})|\\.([^.]+))?\\.(?:parquet|json)");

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
  boolean wouldShowDamage() {
    return !isJson() || statedSize() != null;
  }

  private boolean isJson() {
    return parts.get(0).location().name().endsWith(".json");
  }

  private @Nullable Long statedSize() {
    Location file = parts.get(0).location();
    try {
      Struct stated =
          Struct.parse(file.resolveSibling(HINT).readText()).childOrEmpty("v2Checkpoint");
      return stated.text("path").endsWith(file.name()) ? stated.numberOrNull("sizeInBytes") : null;
    } catch (NoSuchFileException | Struct.MalformedException e) {
      return null; // That file is only a hint, and is not replaced atomically.
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file.resolveSibling(HINT), e);
    }
  }

  /**
   * Reads some kinds of {@link Actions}, and the sidecars only if those can hold any of them. A
   * checkpoint in JSON gives the other kinds too.
   */
  Cursor<Struct> actions(List<Column> kinds) {
    List<Column> onFiles = kinds.stream().filter(kind -> !Actions.OF_TABLE.contains(kind)).toList();
    if (onFiles.isEmpty()) {
      return ownActions(kinds);
    }
    return ownActions(Actions.concat(kinds, List.of(Actions.BARE_SIDECAR)))
        .flatMap(
            action ->
                action
                    .child("sidecar")
                    .map(sidecar -> rowsOf(fileOf(sidecar), onFiles))
                    .orElseGet(() -> Cursor.of(action)));
  }

  List<Location> sidecars() {
    return ownActions(List.of(Actions.BARE_SIDECAR))
        .flatMap(action -> Cursor.over(action.child("sidecar").stream().toList()))
        .map(sidecar -> fileOf(sidecar).path())
        .toList();
  }

  private Cursor<Struct> ownActions(List<Column> kinds) {
    Long stated = isJson() ? statedSize() : null;
    if (stated != null && stated != parts.get(0).size()) {
      throw new Struct.MalformedException(parts.get(0).location().name() + " is cut short");
    }
    return Cursor.over(parts)
        .map(DeltaLog::inputOf)
        .flatMap(part -> isJson() ? new LogLines(part).map(Struct::parse) : rowsOf(part, kinds));
  }

  private InputFile fileOf(Struct sidecar) {
    Location path =
        Paths.resolve(parts.get(0).location().resolveSibling(SIDECARS), sidecar.text("path"));
    return InputFile.immutable(path, path.toString(), List.of(), sidecar.number("sizeInBytes"));
  }

  private static Cursor<Struct> rowsOf(InputFile file, List<Column> kinds) {
    List<Column> columns =
        kinds.stream()
            .map(
                kind ->
                    kind.equals(Actions.ADD)
                        ? Actions.with(widened(kind), parsedStatisticsOf(file))
                        : widened(kind))
            .toList();
    List<TableField> fields =
        columns.stream().map(column -> TableField.of(column.name(), column.type())).toList();
    return Snapshots.parquet()
        .readAlone(file, new TableSchema(fields, false, true))
        .flatMap(Projection.all(columns)::decode)
        .flatMap(
            batch -> Cursor.range(batch.rows()).flatMap(row -> actionsOf(batch, row, columns)));
  }

  private static Cursor<Struct> actionsOf(ColumnBatch batch, int row, List<Column> columns) {
    List<Struct> found = new ArrayList<>(1);
    for (int column = 0; column < columns.size(); column++) {
      if (batch.value(row, column) instanceof Map<?, ?> members) {
        found.add(new Struct(members).as(columns.get(column).name()));
      }
    }
    return Cursor.over(found);
  }

  /** Some writers store a long where the protocol asks for an int. */
  private static Column widened(Column column) {
    return column.type() instanceof Type.Struct struct
        ? new Column(
            column.name(),
            new Type.Struct(struct.fields().stream().map(Checkpoint::widened).toList()))
        : column.type() == Type.INT ? Actions.number(column.name()) : column;
  }

  /** They have the types that the table had then, so the file has to tell. */
  private static List<Column> parsedStatisticsOf(InputFile file) {
    return Snapshots.parquet().columnsOf(file).stream()
        .filter(column -> column.name().equals("add"))
        .flatMap(add -> Actions.membersOf(add).stream())
        .filter(member -> member.name().equals(ParsedStatistics.NAME))
        .flatMap(parsed -> ParsedStatistics.withKnownTypes(parsed).stream())
        .toList();
  }
}
