package dev.divvy.table.parquet;

import java.io.Serializable;
import java.util.List;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.IEEE754TotalOrder;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.TypeDefinedOrder;

/**
 * What all files of one output have in common.
 *
 * @param codec for the pages that are made anew
 * @param keepsCodecs whether a copied chunk may have another
 * @param hasTotalOrder whether the statistics of floating-point columns follow IEEE 754's total
 *     order
 * @param entries the footer's key-value entries
 */
record OutputFormat(
    ParquetSchema schema,
    CompressionCodec codec,
    boolean keepsCodecs,
    boolean hasTotalOrder,
    List<KeyValue> entries)
    implements Serializable {
  boolean takesAsItIs(CompressionCodec other) {
    return other == codec || keepsCodecs;
  }

  ColumnOrder orderOf(int leaf) {
    return hasTotalOrder && new Bounds(schema.leaves.get(leaf)).isFloating()
        ? ColumnOrder.IEEE_754_TOTAL_ORDER(new IEEE754TotalOrder())
        : ColumnOrder.TYPE_ORDER(new TypeDefinedOrder());
  }
}
