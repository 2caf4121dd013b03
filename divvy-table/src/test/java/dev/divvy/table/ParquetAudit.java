package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Holds one chunk's statistics and page indexes to the values that parquet-java reads from it. */
final class ParquetAudit {
  /** Writers may shorten the bounds of longer values. */
  private static final int MAX_EXACT_BOUND = 64;

  private record Entry(boolean startsRow, Object value) {}

  private final byte[] file;
  private final ColumnChunk chunk;
  private final PrimitiveType type;
  private final Comparator<Object> order;
  private final List<Entry> entries = new ArrayList<>();

  private ParquetAudit(byte[] file, ColumnChunk chunk, ColumnReader reader) {
    this.file = file;
    this.chunk = chunk;
    this.type = reader.getDescriptor().getPrimitiveType();
    this.order = type.comparator();
    for (long i = 0; i < chunk.getMeta_data().getNum_values(); i++, reader.consume()) {
      boolean isValue =
          reader.getCurrentDefinitionLevel() == reader.getDescriptor().getMaxDefinitionLevel();
      entries.add(
          new Entry(reader.getCurrentRepetitionLevel() == 0, isValue ? read(reader) : null));
    }
  }

  static void check(WriteResult result) throws IOException {
    for (String path : ParquetJava.paths(result)) {
      byte[] file = Files.readAllBytes(Path.of(path));
      try (ParquetFileReader reader = ParquetJava.open(path)) {
        MessageType schema = reader.getFileMetaData().getSchema();
        for (RowGroup group : ParquetJava.footer(path).getRow_groups()) {
          ColumnReadStoreImpl store =
              new ColumnReadStoreImpl(
                  reader.readNextRowGroup(),
                  new GroupRecordConverter(schema).getRootConverter(),
                  schema,
                  reader.getFileMetaData().getCreatedBy());
          for (int i = 0; i < group.getColumnsSize(); i++) {
            ParquetAudit audit =
                new ParquetAudit(
                    file,
                    group.getColumns().get(i),
                    store.getColumnReader(schema.getColumns().get(i)));
            audit.checkStatistics();
            audit.checkPages(group.getNum_rows());
          }
        }
      }
    }
  }

  private void checkStatistics() {
    Statistics statistics = chunk.getMeta_data().getStatistics();
    List<Object> values = valuesOf(entries);
    assertThat(statistics.getNull_count())
        .as("nulls of %s", type)
        .isEqualTo(entries.size() - values.size());
    // parquet-java bounds one repeated value even where there is no order, and a copy keeps that.
    boolean eitherWay =
        mayBeOfIceberg()
            || values.stream().anyMatch(this::isNaN)
            || (!isOrdered() && Set.copyOf(values).size() == 1);
    if (!eitherWay) {
      assertThat(statistics.isSetMin_value())
          .as("bounds of %s", type)
          .isEqualTo(isOrdered() && !values.isEmpty());
    }
    if (statistics.isSetMin_value()) {
      checkBounds(
          values, statistics.getMin_value(), statistics.getMax_value(), statistics.getNan_count());
    }
    if (statistics.isIs_min_value_exact()) {
      assertThat(values).contains(parse(statistics.getMin_value()));
    }
    if (statistics.isIs_max_value_exact()) {
      assertThat(values).contains(parse(statistics.getMax_value()));
    }
  }

  private void checkPages(long rows) throws IOException {
    ColumnIndex index =
        chunk.isSetColumn_index_offset()
            ? Util.readColumnIndex(ParquetJava.from(file, chunk.getColumn_index_offset()))
            : null;
    assertThat(
            index != null
                || mayBeOfIceberg()
                || !isOrdered()
                || valuesOf(entries).stream().anyMatch(this::isNaN))
        .as("%s has a column index", type)
        .isTrue();
    List<PageLocation> pages =
        Util.readOffsetIndex(ParquetJava.from(file, chunk.getOffset_index_offset()))
            .getPage_locations();
    long position = chunk.getMeta_data().getData_page_offset();
    long row = 0;
    int entry = 0;
    for (int page = 0; page < pages.size(); page++) {
      ByteArrayInputStream in = ParquetJava.from(file, position);
      PageHeader header = Util.readPageHeader(in);
      int size = (int) (file.length - in.available() - position) + header.getCompressed_page_size();
      int count =
          header.isSetData_page_header()
              ? header.getData_page_header().getNum_values()
              : header.getData_page_header_v2().getNum_values();
      List<Entry> own = entries.subList(entry, entry + count);
      assertThat(pages.get(page)).isEqualTo(new PageLocation(position, size, row));
      assertThat(own.get(0).startsRow()).as("page %d of %s starts a row", page, type).isTrue();
      if (index != null) {
        checkIndex(index, page, own);
      }
      position += size;
      row += own.stream().filter(Entry::startsRow).count();
      entry += count;
    }
    assertThat(entry).isEqualTo(entries.size());
    assertThat(row).isEqualTo(rows);
  }

  private void checkIndex(ColumnIndex index, int page, List<Entry> own) {
    List<Object> values = valuesOf(own);
    assertThat(index.getNull_counts().get(page)).isEqualTo(own.size() - values.size());
    assertThat(index.getNull_pages().get(page)).isEqualTo(values.isEmpty());
    if (!values.isEmpty()) {
      checkBounds(
          values,
          Binary.fromConstantByteBuffer(index.getMin_values().get(page)).getBytes(),
          Binary.fromConstantByteBuffer(index.getMax_values().get(page)).getBytes(),
          index.isSetNan_counts() ? index.getNan_counts().get(page) : 0);
    }
  }

  private void checkBounds(List<Object> values, byte[] lower, byte[] upper, long statedNaNs) {
    List<Object> numbers = values.stream().filter(value -> !isNaN(value)).toList();
    assertThat(statedNaNs).as("NaNs of %s", type).isEqualTo(values.size() - numbers.size());
    if (!numbers.isEmpty()) {
      checkBound(parse(lower), Collections.min(numbers, order), -1);
      checkBound(parse(upper), Collections.max(numbers, order), 1);
    }
  }

  private void checkBound(Object bound, Object extreme, int side) {
    boolean mayBeWider = extreme instanceof Binary bytes && bytes.length() > MAX_EXACT_BOUND;
    boolean areZeros = floating(bound) == 0 && floating(extreme) == 0;
    assertThat(Integer.signum(order.compare(bound, extreme)))
        .as("bound %s of %s in %s", bound, extreme, type)
        .isIn(0, mayBeWider || areZeros ? side : 0);
  }

  private boolean isOrdered() {
    return type.getPrimitiveTypeName() != PrimitiveTypeName.INT96
        && !(type.getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.IntervalLogicalTypeAnnotation);
  }

  private boolean isNaN(Object value) {
    return Double.isNaN(floating(value));
  }

  /** Zero or NaN where the value is a floating-point zero or NaN, and else some other number. */
  private double floating(Object value) {
    if (type.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.Float16LogicalTypeAnnotation) {
      int magnitude = ((Binary) value).get2BytesLittleEndian() & 0x7FFF;
      return magnitude > 0x7C00 ? Double.NaN : magnitude;
    }
    return value instanceof Float || value instanceof Double ? ((Number) value).doubleValue() : 1;
  }

  private static List<Object> valuesOf(List<Entry> entries) {
    return entries.stream().map(Entry::value).filter(Objects::nonNull).toList();
  }

  private Object read(ColumnReader reader) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> reader.getBoolean();
      case INT32 -> reader.getInteger();
      case INT64 -> reader.getLong();
      case FLOAT -> reader.getFloat();
      case DOUBLE -> reader.getDouble();
      default -> reader.getBinary().copy();
    };
  }

  private Object parse(byte[] bound) {
    ByteBuffer bytes = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> bytes.get() != 0;
      case INT32 -> bytes.getInt();
      case INT64 -> bytes.getLong();
      case FLOAT -> bytes.getFloat();
      case DOUBLE -> bytes.getDouble();
      default -> Binary.fromConstantByteArray(bound);
    };
  }

  /**
   * Readers of Iceberg disagree on the order of UUIDs, so those with a field id may have no bounds.
   */
  private boolean mayBeOfIceberg() {
    return type.getId() != null
        && LogicalTypeAnnotation.uuidType().equals(type.getLogicalTypeAnnotation());
  }
}
