package dev.divvy.table.internal.compute;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Computes keys from rows, of which it decodes only the columns that the keys are made from. */
public final class KeyProjection implements Serializable {

  private final List<KeyExpression> keys;
  private final Projection sources;

  /** The position of each key's column among those. */
  private final int[] sourceOfKey;

  public KeyProjection(List<KeyExpression> keys) {
    this.keys = keys;
    Map<Projection.Pick, Integer> positions = new LinkedHashMap<>();
    this.sourceOfKey =
        keys.stream()
            .mapToInt(key -> positions.computeIfAbsent(key.source(), first -> positions.size()))
            .toArray();
    this.sources = new Projection(List.copyOf(positions.keySet()));
  }

  public List<KeyExpression> keys() {
    return keys;
  }

  public List<Column> columns() {
    return keys.stream().map(KeyExpression::column).toList();
  }

  /** The keys of one batch, one column each. */
  public ColumnBatch decode(RowBatch rows) {
    return keys.isEmpty()
        ? ColumnBatch.ofLeaves(List.of(), List.of(), rows.rows())
        : evaluate(rows.decode(sources));
  }

  /** The keys of one block, on the calling thread. */
  public Cursor<ColumnBatch> decode(Block<RowRef> block) {
    return keys.isEmpty()
        ? Cursor.of(ColumnBatch.ofLeaves(List.of(), List.of(), block.rows()))
        : sources.decode(block).map(this::evaluate);
  }

  private ColumnBatch evaluate(ColumnBatch decoded) {
    List<Field> fields = new ArrayList<>();
    List<List<Vector>> columns = new ArrayList<>();
    for (KeyExpression key : keys) {
      int source = sourceOfKey[fields.size()];
      ColumnBatch values = key.evaluate(decoded.columns(source, source + 1));
      fields.add(values.fields().get(0));
      columns.add(values.column(0));
    }
    return new ColumnBatch(fields, columns, decoded.rows(), decoded.places());
  }

  /** As {@link Projection#map}. */
  public <R> Cursor<R> map(Cursor<Block<RowRef>> blocks, Task task, Function<ColumnBatch, R> work) {
    return sources.map(blocks, task, decoded -> work.apply(evaluate(decoded)));
  }
}
