package dev.divvy.avro.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.schema.TypedFormat;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Overwrite;
import dev.divvy.table.type.Column;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Writes Avro. Blocks of files that have the output's schema are copied, and not decoded. */
final class AvroWriter implements FormatWriter.Copying {
  /** Rows that are copied, and so must not be loaded on their way to a thread. */
  private record Copied(BlockRun run) implements Block<RowRef> {
    @Override
    public int rows() {
      return run.rows();
    }

    @Override
    public long bytes() {
      return run.bytes();
    }

    @Override
    public Block<RowRef> slice(int from, int to) {
      return run.slice(from, to);
    }

    @Override
    public Cursor<Block<RowRef>> inPieces() {
      return Cursor.of(this);
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return run.load();
    }
  }

  private final Header header;
  private final List<Field> fields;
  private final Projection columns;

  /** Whether a damaged block would take the place of good data, or spoil a dataset. */
  private final boolean checksCopies;

  private final List<String> droppedKeys;

  AvroWriter(FileFormat.WriteRequest request) {
    List<Column> wanted = request.columns().get();
    if (wanted.isEmpty()) {
      throw new BadInputException(
          Message.of(
              "the input has no columns, and an Avro file needs one; name them with ",
              Option.COLUMNS));
    }
    WriteSpec options = request.options();
    Precedent precedent = options.precedent();
    List<Header> inputs = request.inputs().stream().flatMap(AvroWriter::headersOf).toList();
    List<Header> models =
        Stream.concat(
                precedent == null ? Stream.of() : headersOf(precedent.files()), inputs.stream())
            .toList();
    boolean areAllAvro =
        request.inputs().stream().allMatch(input -> headersOf(input).findAny().isPresent());
    AvroSchema schema =
        OutputSchema.of(
            fieldsOf(wanted, precedent != null ? precedent.fields() : declaredBy(request.inputs())),
            precedent != null || areAllAvro
                ? models.stream().map(Header::schema).distinct().toList()
                : List.of(),
            precedent != null);
    boolean keepsCodec =
        !models.isEmpty()
            && models.get(0).codec().compression == request.compression()
            && (options.compression() == null || precedent != null);
    Map<String, String> entries = areAllAvro ? commonEntries(inputs, schema) : Map.of();
    this.header =
        new Header(
            schema, keepsCodec ? models.get(0).codec() : Codec.of(request.compression()), entries);
    this.fields = schema.fields().stream().map(Field::withoutAnnotations).toList();
    this.columns = Projection.all(wanted);
    this.checksCopies =
        options.inPlace() || options.append() != null || options.overwrite() != Overwrite.NEVER;
    this.droppedKeys =
        inputs.stream()
            .flatMap(input -> input.entries().keySet().stream())
            .filter(key -> !entries.containsKey(key) && !key.startsWith(Header.SPARK))
            .distinct()
            .toList();
  }

  private static Stream<Header> headersOf(FormatReader reader) {
    return TypedFormat.sourcesOf(reader, Header.class).stream();
  }

  /** The fields that all inputs have, if their files declare any. */
  private static List<Field> declaredBy(List<FormatReader> inputs) {
    List<List<Field>> declared =
        inputs.stream()
            .map(
                input ->
                    input instanceof FormatReader.Model model ? model.fields() : List.<Field>of())
            .distinct()
            .toList();
    return declared.size() == 1 ? declared.get(0) : List.of();
  }

  /** A column that has kept its name and its type also keeps its unit, and stays required. */
  private static List<Field> fieldsOf(List<Column> columns, List<Field> declared) {
    Map<String, Field> byName = new HashMap<>();
    declared.forEach(field -> byName.put(field.name(), field));
    List<Field> fields = new ArrayList<>();
    for (Column column : columns) {
      Field usual = Field.of(column.unformatted());
      Field own = byName.get(column.name());
      fields.add(own != null && own.type().equals(usual.type()) ? own : usual);
    }
    return fields;
  }

  /** The entries on which all inputs agree. They may describe the schema, so that has to stay. */
  private static Map<String, String> commonEntries(List<Header> inputs, AvroSchema schema) {
    Map<String, String> common =
        new TreeMap<>(inputs.isEmpty() ? Map.of() : inputs.get(0).entries());
    for (Header input : inputs) {
      common
          .entrySet()
          .retainAll(schema.isLike(input.schema()) ? input.entries().entrySet() : Set.of());
      common.keySet().removeIf(key -> key.startsWith(Header.SPARK) && input.hasHybridCalendar());
    }
    return common;
  }

  /** Rows are encoded only as they are written, since their sizes now are as good a guide. */
  @Override
  public Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
    return blocks;
  }

  @Override
  public ColumnBatch encode(RowBatch batch, Task task) {
    return ColumnBatch.hasFields(batch, fields)
        ? batch.decode(Projection.all(fields.stream().map(Field::column).toList()))
        : Cast.to(fields, batch, columns, () -> {});
  }

  @Override
  public void write(Cursor<Block<RowRef>> blocks, Sink sink, Task task) {
    byte[] sync = new byte[AvroFile.SYNC];
    ThreadLocalRandom.current().nextBytes(sync);
    sink.append(header.toBytes());
    sink.append(sync);
    Cursor<Block<RowRef>> marked =
        blocks.map(
            block ->
                block instanceof BlockRun run && run.isEncodedAs(header.schema())
                    ? new Copied(run)
                    : block);
    task.mapMorsels(marked, Morsel.MAX_BYTES / 2, morsel -> pack(morsel, sync, task))
        .drain(sink::append);
  }

  private List<ByteBuffer> pack(Morsel<RowRef> morsel, byte[] sync, Task task) {
    BlockPacker packer = new BlockPacker(header, sync);
    for (Block<RowRef> block : morsel.blocks()) {
      if (block instanceof Copied copied) {
        // Only its values show whether the calendar of a file matters.
        packer.copy(copied.run(), checksCopies || copied.run().file().header.hasHybridCalendar());
      } else {
        RowBatch.load(block).drain(batch -> packer.encode(encode(batch, task)));
      }
    }
    return packer.finish();
  }

  @Override
  public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
    return BlockRun.allOf(AvroFile.open(file), null).map(run -> run);
  }

  @Override
  public List<Finding> findings() {
    return droppedKeys.isEmpty()
        ? List.of()
        : List.of(
            new Finding(
                Finding.Kind.METADATA_DROPPED,
                "the header's "
                    + ColumnNames.list(droppedKeys)
                    + " differed among the inputs, or came with other columns"));
  }
}
