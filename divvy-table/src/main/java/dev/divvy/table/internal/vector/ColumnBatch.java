package dev.divvy.table.internal.vector;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows as columns: one vector for each leaf of each field. It is immutable. */
public final class ColumnBatch implements RowBatch {
  private static final int MANY_BUCKETS = 100;

  /** The objects of a vector take about as much as this. */
  private static final long SMALL_VECTOR = 256;

  private final List<Field> fields;
  private final List<List<Vector>> columns;
  private final int rows;
  private final Places places;

  /** Whether a batch has columns of just these fields, loaded or not. */
  public static boolean hasFields(Block<RowRef> block, List<Field> fields) {
    return block.kind() instanceof ColumnKind kind && kind.fields().equals(fields);
  }

  /** Takes the leaves of each field. */
  public ColumnBatch(List<Field> fields, List<List<Vector>> columns, int rows, Places places) {
    this.fields = fields;
    this.columns = columns;
    this.rows = rows;
    this.places = places;
  }

  /** Takes all leaves in their order. */
  public static ColumnBatch ofLeaves(List<Field> fields, List<Vector> leaves, int rows) {
    List<List<Vector>> columns = new ArrayList<>(fields.size());
    int first = 0;
    for (Field field : fields) {
      int end = first + field.leafCount();
      columns.add(leaves.subList(first, end));
      first = end;
    }
    return new ColumnBatch(fields, columns, rows, Places.UNKNOWN);
  }

  /** For a format that spells its values: asks for the vector of each pick that is no constant. */
  public static ColumnBatch ofText(
      Projection projection, Storage spelling, IntFunction<Vector> decoded, RowBatch source) {

    ColumnBatch spelled =
        of(
            projection,
            source,
            pick -> Field.leaf("", projection.picks().get(pick).column().type(), spelling),
            pick -> List.of(decoded.apply(pick)));
    return FormattedText.read(projection.columns(), spelled);
  }

  private static ColumnBatch of(
      Projection projection,
      RowBatch source,
      IntFunction<Field> fieldOf,
      IntFunction<List<Vector>> leavesOf) {
    List<Field> fields = new ArrayList<>();
    List<List<Vector>> columns = new ArrayList<>();
    for (Projection.Pick pick : projection.picks()) {
      Field field =
          pick.source() < 0
              ? Field.lossless(pick.column())
              : fieldOf.apply(fields.size()).named(pick.column().name());
      columns.add(
          pick.source() < 0
              ? Shredder.constant(field, pick.constant(), source.rows())
              : leavesOf.apply(fields.size()));
      fields.add(field);
    }
    return new ColumnBatch(fields, columns, source.rows(), source.places());
  }

  /** The columns between two positions. */
  public ColumnBatch columns(int from, int to) {
    return new ColumnBatch(fields.subList(from, to), columns.subList(from, to), rows, places);
  }

  /** A copy with a column in place of another, or after the last. */
  public ColumnBatch with(int position, Field field, List<Vector> leaves) {
    return new ColumnBatch(
        with(fields, position, field), with(columns, position, leaves), rows, places);
  }

  private static <E> List<E> with(List<E> list, int position, E element) {
    List<E> copy = new ArrayList<>(list);
    if (position < copy.size()) {
      copy.set(position, element);
    } else {
      copy.add(element);
    }
    return copy;
  }

  public List<Field> fields() {
    return fields;
  }

  /** The leaves of one field. */
  public List<Vector> column(int field) {
    return columns.get(field);
  }

  /** The vector of a field that is a leaf. */
  public Vector vector(int field) {
    return columns.get(field).get(0);
  }

  public List<Vector> leaves() {
    List<Vector> leaves = new ArrayList<>();
    columns.forEach(leaves::addAll);
    return leaves;
  }

  @Override
  public Places places() {
    return places;
  }

  /** One value as a Java object. Whatever is done for every row should use the vectors instead. */
  public @Nullable Object value(int row, int field) {
    try {
      if (!fields.get(field).isLeaf()) {
        return new Assembler(columns.get(field), row).read(fields.get(field));
      }
      Vector vector = vector(field);
      return vector.def(row) < vector.leaf.maxDef()
          ? null
          : Scalars.decode(fields.get(field), vector.values, vector.slot(vector.firstValue(row)));
    } catch (Scalars.Misfit e) {
      throw e.at(places.of(row), fields.get(field).name());
    }
  }

  public List<@Nullable Object> values(int row) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    while (values.size() < fields.size()) {
      values.add(value(row, values.size()));
    }
    return values;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long bytes() {
    long bytes = 0;
    for (List<Vector> column : columns) {
      for (int leaf = 0; leaf < column.size(); leaf++) {
        bytes += column.get(leaf).bytes();
      }
    }
    return Math.max(rows, bytes);
  }

  @Override
  public long footprint() {
    long footprint = 64;
    for (Vector leaf : leaves()) {
      footprint += leaf.footprint();
    }
    return footprint;
  }

  @Override
  public ColumnBatch decode(Projection projection) {
    int[] sources = projection.sources();
    return of(
        projection, this, pick -> fields.get(sources[pick]), pick -> columns.get(sources[pick]));
  }

  @Override
  public ColumnBatch select(int[] wanted, int from, int to) {
    List<Vector> leaves = leaves();
    leaves.replaceAll(vector -> vector.select(wanted, from, to));
    return ofLeaves(fields, leaves, to - from);
  }

  /**
   * The same rows in batches of at most so many rows, and of a few megabytes unless one row has
   * more. Each gets its own vectors only when it is loaded, which may write out a dictionary's
   * values.
   */
  public Cursor<RowBatch> inParts(int mostRows) {
    long usual = Math.max(Morsel.MAX_BYTES, 4 * SMALL_VECTOR * fields.size());
    List<Vector> leaves = leaves();
    return rows <= mostRows
            && bytes() <= 2 * usual
            && leaves.stream().noneMatch(Vector::standsForLongValues)
        ? Cursor.of(this)
        : inParts(leaves, 0, rows, mostRows, usual, footprint());
  }

  private Cursor<RowBatch> inParts(
      List<Vector> leaves, int from, int to, int mostRows, long usual, long footprint) {
    int size = to - from;
    long bytes = leaves.stream().mapToLong(leaf -> leaf.bytesBetween(from, to)).sum();
    long parts =
        Math.min(size, Math.max(bytes > 2 * usual ? bytes / usual : 1, (size - 1) / mostRows + 1));
    return parts <= 1
        ? Cursor.of(
            new ColumnRange(this, from, size, Math.max(size, bytes), 64 + footprint * size / rows))
        : Cursor.range((int) parts)
            .flatMap(
                part ->
                    inParts(
                        leaves,
                        from + (int) ((long) size * part / parts),
                        from + (int) (size * (part + 1L) / parts),
                        mostRows,
                        usual,
                        footprint));
  }

  /** The rows between two positions. Plain values stay in the same bytes. */
  ColumnBatch share(int from, int to) {
    List<Vector> leaves = leaves();
    leaves.replaceAll(vector -> vector.slice(from, to).compact());
    return ofLeaves(fields, leaves, to - from);
  }

  @Override
  public List<@Nullable Batch<RowRef>> scatter(int[] bucketOfRow, int buckets) {
    int[] ends = new int[buckets + 1];
    int[] order = Batch.sortRows(bucketOfRow, ends);
    return buckets < MANY_BUCKETS && bytes() > SMALL_VECTOR * buckets * fields.size()
        ? scatterToFew(order, ends, buckets)
        : scatterToMany(order, ends, buckets);
  }

  /** Each leaf serves all buckets while it is in the processor's cache. */
  private List<@Nullable Batch<RowRef>> scatterToFew(int[] order, int[] ends, int buckets) {
    List<List<Vector>> parts =
        Stream.<List<Vector>>generate(ArrayList::new).limit(buckets).toList();
    for (Vector leaf : leaves()) {

      for (int bucket = 0, from = 0; bucket < buckets; from = ends[bucket++]) {
        if (ends[bucket] > from) {
          parts
              .get(bucket)
              .add(ends[bucket] - from == rows ? leaf : leaf.select(order, from, ends[bucket]));
        }
      }
    }
    List<@Nullable Batch<RowRef>> scattered = new ArrayList<>(buckets);
    for (int bucket = 0, from = 0; bucket < buckets; from = ends[bucket++]) {
      int size = ends[bucket] - from;
      scattered.add(
          size == 0 ? null : size == rows ? this : ofLeaves(fields, parts.get(bucket), size));
    }
    return scattered;
  }

  /** Many small buckets share one sorted copy. */
  private List<@Nullable Batch<RowRef>> scatterToMany(int[] order, int[] ends, int buckets) {
    List<Vector> leaves = leaves();
    leaves.replaceAll(
        vector ->
            vector.values.count > rows / buckets && vector.plainBytes() <= 4 * vector.heldBytes()
                ? vector.select(order, 0, rows).withoutDictionary()
                : vector.select(order, 0, rows));
    ColumnBatch sorted = ofLeaves(fields, leaves, rows);
    long footprint = sorted.footprint();
    long[] bytes = new long[buckets];
    for (Vector vector : leaves) {
      for (int bucket = 0, from = 0; bucket < buckets; from = ends[bucket++]) {
        bytes[bucket] += vector.bytesBetween(from, ends[bucket]);
      }
    }
    List<@Nullable Batch<RowRef>> scattered = new ArrayList<>(buckets);
    for (int bucket = 0, from = 0; bucket < buckets; from = ends[bucket++]) {
      int size = ends[bucket] - from;
      scattered.add(
          size == 0
              ? null
              : new ColumnRange(
                  sorted, from, size, Math.max(size, bytes[bucket]), 64 + footprint * size / rows));
    }
    return scattered;
  }

  @Override
  public Kind<RowRef> kind() {
    return new ColumnKind(fields);
  }

  private record ColumnKind(List<Field> fields) implements Kind<RowRef> {
    private static List<Vector> leavesOf(Batch<RowRef> batch) {
      return (batch instanceof ColumnRange range ? range.materialize() : (ColumnBatch) batch)
          .leaves();
    }

    @Override
    public Batch<RowRef> concat(List<Batch<RowRef>> batches) {
      List<Vector> leaves = new ArrayList<>();
      VectorSpan[] spans = new VectorSpan[batches.size()];
      for (int field = 0; field < fields.size(); field++) {
        for (int leaf = 0; leaf < fields.get(field).leafCount(); leaf++) {
          for (int i = 0; i < spans.length; i++) {
            spans[i] =
                batches.get(i) instanceof ColumnRange range
                    ? VectorSpan.of(
                        range.whole().column(field).get(leaf),
                        range.from(),
                        range.from() + range.rows())
                    : VectorSpan.of(((ColumnBatch) batches.get(i)).column(field).get(leaf));
          }
          leaves.add(VectorSpan.concat(spans[0].vector().leaf, spans));
        }
      }
      return ofLeaves(fields, leaves, batches.stream().mapToInt(Batch::rows).sum());
    }

    @Override
    public byte[] serialize(Batch<RowRef> batch) {
      List<Vector> leaves = leavesOf(batch);
      ByteBuffer out =
          ByteBuffer.allocate(4 + leaves.stream().mapToInt(Vector::serializedSize).sum())
              .order(ByteOrder.LITTLE_ENDIAN);
      out.putInt(batch.rows());
      leaves.forEach(vector -> vector.writeTo(out));
      return out.array();
    }

    @Override
    public Batch<RowRef> deserialize(byte[] bytes) {
      ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      int rows = in.getInt();
      List<Vector> leaves = new ArrayList<>();
      fields.forEach(
          field -> field.leaves().forEach(leaf -> leaves.add(Vector.readFrom(leaf, in, bytes))));
      return ofLeaves(fields, leaves, rows);
    }
  }
}
