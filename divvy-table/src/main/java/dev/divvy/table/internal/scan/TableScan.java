package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.FileSource;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeySurvey;
import dev.divvy.table.internal.compute.TextSurvey;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.compute.TypeInference;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.StoredColumn;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Files that are read as one table: their own columns, their types, and the keys of their folders.
 */
public final class TableScan implements Serializable {
  /** The reader of a plan's source, with the scan whose files it opens. */
  public record Reader(TableScan scan, PartitionReader<RowRef> files)
      implements PartitionReader<RowRef>, FileSource {
    @Override
    public Listing listing() {
      return scan.source.listing();
    }

    @Override
    public Cursor<Block<RowRef>> open(int partition, Task task) {
      return files.open(partition, task);
    }
  }

  /**
   * What the programs of a pipe were given.
   *
   * @param inputs as {@code Relation.inputs} of those rows
   * @param allScans as {@code Relation.allScans} of them
   * @param summary what has run, in words
   */
  public record Feed(
      List<TableScan> inputs, Set<TableScan> allScans, String summary, boolean printedNothing) {}

  private final transient TableSource source;
  private final List<InputFile> files;
  private final Suffix suffix;
  private final transient ReadSpec options;

  private final DeclaredTypes types;

  private final @Nullable Column sourceColumn;
  private final @Nullable Rejects rejects;
  private final PartitionColumns keys;
  private final FormatReader reader;
  private final FileRows rows;

  /** Null if no types are inferred. */
  private final @Nullable SchemaInference inference;

  /** Whether finding the columns has passed over records, which are then set aside. */
  private final AtomicBoolean lacksColumns = new AtomicBoolean();

  /** What a pass has shown of some keys. */
  private final transient Map<String, List<TextSurvey>> surveys = new ConcurrentHashMap<>();

  private transient @Nullable Feed feed;

  private final Columns ownColumns;
  private final Columns columns;

  /**
   * Has the tops or the footers of the files read by {@code opener}, and their rows by {@code
   * runner}.
   */
  public static TableScan open(Runner runner, Runner opener, TableSource source, ReadSpec options) {
    List<InputFile> files = source.files().stream().map(DataFile::file).toList();
    if (!runner.runsHere()
        && (options.rejects() != null || files.stream().anyMatch(InputFile::isStream))) {
      throw new BadInputException(
          "pipes and rejects need the embedded engine; on a cluster, read clean files that every executor can see");
    }
    Rejects rejects =
        options.rejects() == null
            ? null
            : new Rejects(options.rejects(), options.maxRejects(), runner.openScratchFile());
    PartitionColumns keys = new PartitionColumns(source, options.unionByName());
    List<StoredColumn> storedKeys =
        source.partitioning().keys().stream()
            .map(PartitionSpec.Key::stored)
            .filter(Objects::nonNull)
            .toList();
    InputFile.expect(files);
    FileFormat.ReadRequest request =
        new FileFormat.ReadRequest(source.files(), options, rejects, storedKeys, opener);
    TableScan scan = new TableScan(runner, source, files, request, keys);
    if (scan.infersText() && !keys.names().isEmpty()) {
      scan.columns.all(); // Tasks need them to put the keys in.
    }
    if (!scan.types.isEmpty()) {
      scan.columns.all(); // Tasks need them to check the values.
    }
    return scan;
  }

  private TableScan(
      Runner runner,
      TableSource source,
      List<InputFile> files,
      FileFormat.ReadRequest request,
      PartitionColumns keys) {
    this.source = source;
    this.files = files;
    this.suffix = source.suffix();
    this.options = request.options();
    this.sourceColumn =
        options.sourceColumn() == null ? null : new Column(options.sourceColumn(), Type.STRING);
    this.keys = keys;
    this.rejects = request.rejects();
    this.reader = suffix.format().reader(request);
    this.rows =
        new FileRows(
            runner,
            files,
            source.files().stream().mapToLong(DataFile::loadedBytes).toArray(),
            reader,
            new DeletedRows(source, reader));
    FileFormat.Traits traits = format().traits();
    this.types = new DeclaredTypes(request, format(), reader.knownColumns(), keys);
    boolean infersText = infersText();
    SchemaInference inferring =
        !infersText && !traits.namesColumnsInRows()
            ? null
            : new SchemaInference(
                rows,
                files.size(),
                new TypeInference.Untyped(
                    infersText ? reader.knownColumns() : List.of(), options.decimalComma()));
    this.inference = inferring;
    List<Column> known =
        inferring == null
            ? complete(reader.knownColumns())
            : infersText ? List.of() : types.known(reader.knownColumns());
    List<Column> withKeys = infersText ? known : types.withKeys(known);
    this.ownColumns =
        inferring == null ? Columns.of(known) : new Columns(known, () -> infer(inferring));
    this.columns =
        inferring == null
            ? Columns.of(withKeys)
            : new Columns(withKeys, () -> types.withKeys(ownColumns.all()));
  }

  /** Applies the user's schema, and notes what it adds. */
  private List<Column> complete(List<Column> found) {
    List<Column> all = types.complete(found);
    List<String> absent = new ArrayList<>(types.targetOf(found).absent());
    if (reader instanceof FormatReader.Joined joined) {
      absent.addAll(joined.absent());
    }
    if (!absent.isEmpty()) {
      rows.surveyNotes().add(AbsentColumns.added(absent, types.withKeys(all)));
    }
    return all;
  }

  private boolean infersText() {
    return options.inferTypes() && format().traits().isDelimited();
  }

  private List<Column> infer(SchemaInference from) {
    return complete(
        from.infer(rejects == null ? null : () -> lacksColumns.set(true)).columns(from.untyped()));
  }

  /**
   * Returns nothing unless the columns take a pass that has not been made, and their files can be
   * read again. A wrong guess must not make a record look bad, so none is made beside rejects.
   */
  Optional<TypeGuess> guessTypes() {
    return inference == null
            || ownColumns.areFound()
            || rejects != null
            || !keys.names().isEmpty()
            || files.stream().anyMatch(InputFile::isStream)
        ? Optional.empty()
        : Optional.of(new TypeGuess(inference.sample(), inference.untyped(), null));
  }

  /** Says that programs have printed the files, and takes the notes of the job that ran them. */
  public void markPrinted(Feed given, List<Serializable> notes) {
    feed = given;
    rows.surveyNotes().addAll(notes);
  }

  /** It is empty unless programs have printed the files. */
  public Optional<Feed> feed() {
    return Optional.ofNullable(feed);
  }

  public DeclaredTypes types() {
    return types;
  }

  /** Looks at the text of one key, in a pass of its own unless it has done so before. */
  List<TextSurvey> survey(KeyExpression key, TextType.Unknown type) {
    return surveys.computeIfAbsent(
        key.toString(),
        first -> {
          rows.allowRereading();
          KeySurvey survey =
              new KeySurvey(
                  Map.of(
                      key.among(columns.among(List.of(key.source().sourceName()))).orElse(key),
                      type));
          try (Job job = rows.runner().startJob("look at " + key).withoutAdvice()) {
            return job.run("look at the key", planByFile(), survey::run).stream()
                .reduce(survey.start(), KeySurvey::merge);
          }
        });
  }

  public ReadSpec options() {
    return options;
  }

  public TableSource source() {
    return source;
  }

  public List<InputFile> files() {
    return files;
  }

  public Suffix suffix() {
    return suffix;
  }

  public FileFormat format() {
    return suffix.format();
  }

  public FormatReader reader() {
    return reader;
  }

  /** The names that were taken from a header line, if the files have one. */
  public List<String> header() {
    return reader instanceof FormatReader.Text text ? text.header() : List.of();
  }

  /** Refuses if the names of the columns could be passed on, but not decoded. */
  public void requireTextNames() {
    if (reader instanceof FormatReader.Text text) {
      text.requireTextNames();
    }
  }

  /** What the files say about their columns beyond the types, if their format allows that. */
  public Optional<FormatReader.Metadata> metadata() {
    return reader instanceof FormatReader.Metadata metadata
        ? Optional.of(metadata)
        : Optional.empty();
  }

  /** The size of the files, where that is also the size of their rows. */
  public OptionalLong plainBytes() {
    return files.stream().anyMatch(file -> file.isStream() || Suffix.isCompressed(file))
        ? OptionalLong.empty()
        : OptionalLong.of(files.stream().mapToLong(InputFile::size).sum());
  }

  public FileRows rows() {
    return rows;
  }

  public PartitionColumns keys() {
    return keys;
  }

  /** The columns that the files hold. */
  public Columns ownColumns() {
    return ownColumns;
  }

  /** With those of the partition folders. */
  public Columns columns() {
    return columns;
  }

  public Optional<Rejects> rejects() {
    return Optional.ofNullable(rejects);
  }

  /**
   * All columns, in one partition a file, but several for one that is larger than the split size.
   */
  Plan<RowRef> plan(Origin origin, long splitSize) {
    return planner(this::readAll).bySize(origin, splitSize);
  }

  /** The files' columns and their keys, in one partition a file. */
  public Plan<RowRef> planByFile() {
    return planner(this::readWithKeys).byFile(0, files.size());
  }

  /** The files' own columns, in one partition a file. */
  public Plan<RowRef> ownPlan() {
    return planner(this::readOwn).byFile(0, files.size());
  }

  /** As {@link #ownPlan}, but without the columns that the partition folders repeat. */
  public Plan<RowRef> planWithoutKeys(boolean emptyAsNull) {
    List<Column> own = ownColumns.all();
    return keys.among(own).length == 0
        ? ownPlan()
        : planner(
                (split, task) ->
                    keys.dropping(split.file(), own, emptyAsNull, readOwn(split, task), task))
            .byFile(0, files.size());
  }

  private ScanPlanner planner(ScanPlanner.SplitReader opening) {
    return new ScanPlanner(files, format(), rows, opening, each -> new Reader(this, each));
  }

  /** The own columns of a file, or of one of its splits. */
  public Cursor<Block<RowRef>> readOwn(Split split, Task task) {
    if (types.changesStoredTypes()) {
      return task.mapAhead(
              rows.read(split, task).flatMap(Block::inPieces),
              block ->
                  RowBatch.load(block)
                      .<Block<RowRef>>map(
                          batch -> types.convert(batch, files.get(split.file()).name()))
                      .toList())
          .flatMap(Cursor::over);
    }
    List<RowCheck> checks = new ArrayList<>();
    if (lacksColumns.get()) {
      checks.add(requireNonNull(inference).hasColumns());
    }
    checks.addAll(types.isEmpty() ? List.of() : types.checksOf(ownColumns.all()));
    checks.addAll(rejects == null ? List.of() : rejects.checks());
    RowScreen screen = new RowScreen(checks);
    return rows.read(
        split,
        task,
        blocks ->
            checks.isEmpty()
                ? blocks
                : rejects == null
                    ? screen.require(blocks, task)
                    : screen.setAside(
                        blocks,
                        files().get(split.file()).name(),
                        rejects.ofValues(split.file()),
                        task));
  }

  private Cursor<Block<RowRef>> readAll(Split split, Task task) {
    int index = split.file();
    Cursor<Block<RowRef>> blocks = readWithKeys(split, task);
    if (sourceColumn == null) {
      return blocks;
    }
    List<Projection.Pick> picks = new ArrayList<>(Projection.all(columns.all()).picks());
    picks.add(
        new Projection.Pick(
            sourceColumn,
            -1,
            sourceColumn.name(),
            Listing.join(
                String.join("/", files.get(index).folders()), files.get(index).fileName())));
    return new Projection(picks).apply(blocks, task);
  }

  /** With the one that names each row's file, if that was asked for. */
  Columns allColumns() {
    if (sourceColumn == null) {
      return columns;
    } else if (ColumnNames.indexOf(ColumnNames.of(columns.all()), sourceColumn.name()) >= 0) {
      throw new BadInputException(
          Message.of(
              "there is a column '",
              sourceColumn.name(),
              "' already; give ",
              Option.SOURCE_COLUMN,
              " another name"));
    }
    return Columns.of(Stream.concat(columns.all().stream(), Stream.of(sourceColumn)).toList());
  }

  private Cursor<Block<RowRef>> readWithKeys(Split split, Task task) {
    int index = split.file();
    if (keys.names().isEmpty()) {
      return readOwn(split, task);
    } else if (reader instanceof FormatReader.NamedRows named) {
      List<Column> keyColumns = types.withKeys(List.of());
      List<Projection.Pick> constants = keys.completing(index, List.of(), keyColumns).picks();
      Map<String, Consumer<@Nullable Object>> checks = keys.checks(index, keyColumns);
      return task.mapAhead(
              readOwn(split, task).flatMap(Block::inPieces),
              block ->
                  RowBatch.load(block)
                      .map(batch -> named.withDefaults(batch, constants, checks))
                      .toList())
          .flatMap(Cursor::over);
    }
    Projection completing = keys.completing(index, ownColumns.all(), columns.all());
    Cursor<Block<RowRef>> own = keys.agreeing(index, ownColumns.all(), readOwn(split, task));
    return completing.keepsAll(ownColumns.all().size()) ? own : completing.apply(own, task);
  }

  /** A file is scanned once and copied later, which is right only if it has stayed the same. */
  public void requireUnchanged() {
    for (InputFile file : files()) {
      if (!file.isUnchanged()) {
        throw file.changed();
      }
    }
  }

  /** Whether a column is a partition key that was computed from another. */
  public boolean isDerived(String column) {
    return source.partitioning().derivationOf(column).isPresent();
  }
}
