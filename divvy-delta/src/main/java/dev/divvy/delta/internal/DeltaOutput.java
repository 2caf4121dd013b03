package dev.divvy.delta.internal;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.LoadState;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.snapshot.TableOutput;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.ValueText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a Delta table, adds to it or replaces its rows, as Spark's {@code WRITE} does. */
final class DeltaOutput extends TableOutput {
  /**
   * The application whose {@code txn} action has the id of the last {@link LoadState} for its
   * version.
   */
  private static final String APPLICATION = "divvy.load";

  /** A table may forget the transactions that were updated long ago, and this one must stay. */
  private static final long NEVER_OLD = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

  private static final DateTimeFormatter MOMENT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final DeltaLog log;

  /** Null for a new table. */
  private final @Nullable DeltaDefinition start;

  private @Nullable DeltaDefinition next;
  private List<TableField> keys = List.of();

  DeltaOutput(DeltaLog log, WriteSpec writing) {
    super(log.name, writing);
    this.log = log;
    this.start = log.version() < 0 ? null : DeltaDefinition.of(log, Map.of(), writing);
  }

  static long lastStateOf(DeltaLog log) {
    return Objects.requireNonNullElse(log.versionOf(APPLICATION), 0L);
  }

  @Override
  protected Location root() {
    return log.root;
  }

  @Override
  protected @Nullable Location newLog() {
    return exists() ? null : log.root.resolve(DeltaLog.FOLDER);
  }

  @Override
  protected boolean exists() {
    return start != null;
  }

  @Override
  public TableDefinition define(TableDefinition.Blueprint blueprint) {
    return DeltaDefinition.of(name, blueprint, writing);
  }

  @Override
  protected TableDefinition definition(Map<String, String> derived) {
    return DeltaDefinition.of(log, derived, writing);
  }

  @Override
  protected void adopt(TableDefinition definition) {
    next = (DeltaDefinition) definition;
    keys = next.keys();
  }

  @Override
  protected Location folderFor(PartitionValues partition, String file) {
    valuesOf(partition);
    return log.root.resolve(
        new PartitionValues(keys.stream().map(TableField::storedName).toList(), partition.values())
            .path());
  }

  /** A partition's values in their columns' types. It refuses one that its column cannot hold. */
  private List<@Nullable Object> valuesOf(PartitionValues partition) {
    List<@Nullable Object> values = new ArrayList<>();
    for (TableField key : keys) {
      String text = partition.values().get(values.size());
      Object value = text == null ? null : PartitionSpec.NONE.parse(text, key.type());
      boolean isTooFine =
          value instanceof TemporalAccessor time
              && time.isSupported(NANO_OF_SECOND)
              && time.get(NANO_OF_SECOND) % 1000 != 0;
      boolean isTooLarge =
          value instanceof Integer number && key.storage() != null && !key.storage().holds(number);
      if (value == null ? text != null || key.isRequired() : isTooFine || isTooLarge) {
        throw new BadInputException(
            "the partition column '"
                + key.name()
                + "' of "
                + name
                + " cannot hold "
                + (text == null ? "a null" : "'" + ValueText.shortened(text) + "'")
                + "; mend the rows that have it");
      }
      values.add(value);
    }
    return values;
  }

  /** In the one spelling that {@link Partitions#of} gives. */
  private PartitionValues usual(PartitionValues partition) {
    return PartitionValues.of(keys.stream().map(TableField::name).toList(), valuesOf(partition));
  }

  /** A moment names its zone in the log, so that every reader takes it for the same. */
  private PartitionValues inLog(PartitionValues partition) {
    List<@Nullable Object> values = valuesOf(partition);
    values.replaceAll(value -> value instanceof Instant moment ? MOMENT.format(moment) : value);
    return PartitionValues.of(partition.columns(), values);
  }

  @Override
  protected List<InputFile> models() {
    return DeltaCommit.modelsOf(log);
  }

  @Override
  protected long lastState() {
    return lastStateOf(log);
  }

  @Override
  protected Optional<LoadState> stateInEffect(LoadState last) {
    try {
      return Restores.stateInEffect(log, last);
    } catch (Struct.MalformedException e) {
      throw log.damaged(e);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the log of " + name, e);
    }
  }

  @Override
  protected long position() {
    return log.version();
  }

  @Override
  protected TableSource displacedBy(Load load) {
    TableSource all = DeltaSource.of(log, ReadSpec.plain(null).inZone(writing.zone()), false);
    // The default zone is an offset, and so differs from the UTC that a user names.
    if (load.removal() == Removal.PARTITIONS
        && !all.assumed().isEmpty()
        && writing.zone().equals(ZoneOffset.UTC)) {
      throw new BadInputException(
          Message.of(
              name
                  + " has timestamp partitions that name no time zone, so Divvy cannot tell which to replace; give their writer's with ",
              Option.TIME_ZONE.with("UTC")));
    }
    Set<PartitionValues> replaced =
        load.files().stream().map(file -> usual(file.partition())).collect(Collectors.toSet());
    return load.removal() == Removal.ALL
        ? all
        : all.with(
            all.files().stream().filter(data -> replaced.contains(data.partition())).toList());
  }

  @Override
  protected Optional<List<Finding>> tryCommit(Load load) throws IOException {
    DeltaCommit commit = new DeltaCommit(log, requireNonNull(next), true);
    boolean removes = exists() && load.removal() != Removal.NONE;
    Set<Location> removed = new HashSet<>();
    if (removes) {
      displacedBy(load).files().forEach(data -> removed.add(data.file().path()));
      log.files().stream()
          .filter(file -> removed.contains(file.location()))
          .forEach(commit::remove);
    }
    load.files().forEach(file -> commit.add(file, inLog(file.partition())));
    if (load.state() != 0) {
      commit.add(
          "txn",
          Struct.of("appId", APPLICATION, "version", load.state(), "lastUpdated", NEVER_OLD));
    }
    return commit.write(
        Struct.of(
            "operation",
            "WRITE",
            "operationParameters",
            Struct.of(
                "mode",
                removes ? "Overwrite" : exists() ? "Append" : "ErrorIfExists",
                "partitionBy",
                JsonValues.toJson(keys.stream().map(TableField::name).toList())),
            "isolationLevel",
            "Serializable",
            "isBlindAppend",
            !removes,
            "operationMetrics",
            Struct.of(
                "numFiles", Integer.toString(load.files().size()),
                "numOutputRows", Long.toString(load.files().stream().mapToLong(Added::rows).sum()),
                "numOutputBytes",
                    Long.toString(load.files().stream().mapToLong(Added::bytes).sum()))),
        removed.isEmpty() ? "" : Snapshots.OLD_FILES_STAY);
  }

  @Override
  protected boolean refresh() {
    log.update();
    return requireNonNull(start).isThatOf(log);
  }
}
