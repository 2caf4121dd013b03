package dev.divvy.table.internal.schema;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A format whose files each state their fields. A subclass reads one file as it is, and this class
 * reads many as one table: it joins their schemas, widens their types and fills in what they lack.
 */
public abstract class TypedFormat extends FileFormat {
  /**
   * Takes a name and suffixes in lower case, the usual suffix first.
   *
   * @param compression what its files get, inside themselves, unless another is asked for
   */
  protected TypedFormat(String name, List<String> suffixes, Compression compression) {
    super(name, suffixes, new Traits(false, false, true, compression));
  }

  /**
   * What a file says of itself before its rows.
   *
   * @param source the format's own declaration, which its writer gets from {@link #sourcesOf}
   */
  public record Head(List<Field> fields, Compression compression, @Nullable Serializable source)
      implements Serializable {}

  /**
   * Reads as little of a file as tells its fields. Several threads may call it at once.
   *
   * @throws BadInputException that names the file, if it is damaged
   */
  protected abstract Head headOf(InputFile file);

  /** A file's rows, with the leaves of the fields of its head. The caller closes the cursor. */
  protected abstract Cursor<ColumnBatch> batchesOf(InputFile file, Task task);

  /**
   * A file's rows as those of its table. A format that can leave rows in their file returns blocks
   * that apply the mapping when they are loaded.
   */
  protected Cursor<Block<RowRef>> blocksOf(InputFile file, FileMapping mapping, Task task) {
    long[] rows = {0};
    return batchesOf(file, task)
        .map(
            batch -> {
              rows[0] += batch.rows();
              return mapping.apply(batch, file.name(), rows[0] - batch.rows());
            });
  }

  /** Refuses files that give one field different meanings, in ways that its type does not show. */
  protected void requireOneMeaning(List<InputFile> files, List<Head> heads) {}

  /** The distinct {@link Head#source}s of one class that a reader's files have, in their order. */
  public static <S> List<S> sourcesOf(FormatReader reader, Class<S> type) {
    return reader instanceof Reader typed
        ? typed.sources().stream().filter(type::isInstance).map(type::cast).toList()
        : List.of();
  }

  @Override
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    long[] rows = {0};
    batchesOf(file, task).drain(batch -> rows[0] += batch.rows());
    return OptionalLong.of(rows[0]);
  }

  @Override
  public final FormatReader reader(ReadRequest request) {
    List<InputFile> files = request.inputs();
    List<Head> heads;
    try (Job job = request.runner().startJob("read schemas").withoutAdvice()) {
      heads = job.probeEach("schemas", files, (file, task) -> headOf(file));
    }
    requireOneMeaning(files, heads);
    return readerOf(files, schemasOf(files, heads, request), heads, request);
  }

  @Override
  public final List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    List<InputFile> files = new ArrayList<>();
    List<Head> heads = new ArrayList<>();
    for (InputFile file : request.inputs()) {
      try {
        heads.add(headOf(file));
        files.add(file);
      } catch (BadInputException e) {
        damaged.accept(file, e);
      }
    }
    List<List<Field>> schemas = schemasOf(files, heads, request);
    return TargetFields.of(request, schemas.stream().distinct().toList()).setsOf(files, schemas);
  }

  /** Where files are joined by name, a field without values gives way to other files' types. */
  private List<List<Field>> schemasOf(
      List<InputFile> files, List<Head> heads, ReadRequest request) {
    List<List<Field>> schemas = heads.stream().map(Head::fields).toList();
    if (!request.options().unionByName()) {
      return schemas;
    }
    Map<List<Field>, List<EmptyFields.Part>> parts = new HashMap<>();
    Map<InputFile, Set<List<String>>> empty =
        EmptyFields.givingWay(
            files,
            schemas.stream()
                .map(
                    own ->
                        parts.computeIfAbsent(own, first -> EmptyFields.partsOf(own, path -> "")))
                .toList(),
            this::reaches,
            request.runner());
    return IntStream.range(0, files.size())
        .mapToObj(
            i -> EmptyFields.untyped(schemas.get(i), empty.getOrDefault(files.get(i), Set.of())))
        .toList();
  }

  private boolean reaches(InputFile file, int leaf, int def, Task task) {
    try (Cursor<ColumnBatch> batches = batchesOf(file, task)) {
      for (ColumnBatch batch = batches.next(); batch != null; batch = batches.next()) {
        if (EmptyFields.reaches(batch.leaves().get(leaf), def)) {
          return true;
        }
      }
      return false;
    }
  }

  private FormatReader readerOf(
      List<InputFile> files, List<List<Field>> schemas, List<Head> heads, ReadRequest request) {
    TargetFields target = TargetFields.of(request, schemas.stream().distinct().toList());
    SchemaUnion union =
        request.options().commonSchema() instanceof Head common
            ? target.unionOf("the dataset", common.fields())
            : target.unionOf(files.get(0).name(), schemas.get(0));
    Set<List<Field>> added = new HashSet<>();
    for (int i = 0; i < files.size(); i++) {
      if (added.add(schemas.get(i))) {
        union.add(files.get(i).name(), target.retyped(schemas.get(i), files.get(i).name()));
      }
    }
    List<Field> fields = target.completed(union.fields());
    Map<List<Field>, FileMapping> shared = new HashMap<>();
    List<FileMapping> mappings =
        schemas.stream()
            .map(own -> shared.computeIfAbsent(own, first -> target.map(fields, own)))
            .toList();
    List<Column> columns =
        shared.values().stream()
            .map(mapping -> mapping.fields().stream().map(TypedFormat::columnOf).toList())
            .reduce(SchemaUnion::commonColumns)
            .orElseThrow();
    Set<List<Field>> unlike =
        added.stream().filter(own -> !target.areMetBy(own)).collect(Collectors.toSet());
    List<Serializable> sources =
        Stream.concat(Stream.ofNullable(request.options().commonSchema()), heads.stream())
            .flatMap(each -> Stream.ofNullable(each instanceof Head head ? head.source() : null))
            .distinct()
            .toList();
    return new Reader(
        this,
        files,
        mappings,
        columns,
        new Head(fields, heads.get(0).compression(), heads.get(0).source()),
        sources,
        target.target().absent(),
        IntStream.range(0, files.size())
            .filter(i -> unlike.contains(schemas.get(i)))
            .mapToObj(files::get)
            .toList());
  }

  /** Times in nanoseconds keep that unit in other formats. */
  private static Column columnOf(Field field) {
    return Storage.NANOSECONDS.equals(field.storage()) ? field.column().inNanos() : field.column();
  }

  private record Reader(
      TypedFormat format,
      List<InputFile> files,
      List<FileMapping> mappings,
      List<Column> knownColumns,
      Head commonSchema,
      List<Serializable> sources,
      List<String> absent,
      List<InputFile> filesUnlikeDeclared)
      implements FormatReader, FormatReader.Joined, FormatReader.Model {
    @Override
    public List<Field> fields() {
      return commonSchema.fields();
    }

    @Override
    public boolean hasValues(int leaf) {
      return true;
    }

    @Override
    public Compression compression() {
      return commonSchema.compression();
    }

    @Override
    public List<InputFile> filesUnlikeTable() {
      return IntStream.range(0, files.size())
          .filter(i -> !mappings.get(i).keepsTypes())
          .mapToObj(files::get)
          .toList();
    }

    @Override
    public Cursor<Block<RowRef>> read(Split split, Task task) {
      return format.blocksOf(files.get(split.file()), mappings.get(split.file()), task);
    }
  }
}
