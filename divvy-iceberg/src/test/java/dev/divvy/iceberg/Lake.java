package dev.divvy.iceberg;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;

/** Writes and reads tables with Iceberg's own Parquet code, which is the judge of these tests. */
final class Lake {
  private Lake() {}

  static Record row(Schema schema, Object... values) {
    Record row = GenericRecord.create(schema);
    IntStream.range(0, values.length).forEach(i -> row.set(i, values[i]));
    return row;
  }

  private static OutputFile newFile(Table table) {
    return table
        .io()
        .newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"));
  }

  static PartitionKey partitionOf(Table table, Record row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    return key;
  }

  /** One file for each partition. */
  static void append(Table table, List<Record> rows) throws IOException {
    AppendFiles append = table.newAppend();
    for (Map.Entry<PartitionKey, List<Record>> part :
        rows.stream().collect(Collectors.groupingBy(row -> partitionOf(table, row))).entrySet()) {
      DataWriter<Record> writer =
          Parquet.writeData(newFile(table))
              .forTable(table)
              .withPartition(part.getKey())
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        part.getValue().forEach(writer::write);
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();
  }

  /** Deletes the rows of one partition that have the same values as these in some columns. */
  static void deleteEqual(Table table, List<String> columns, List<Record> rows) throws IOException {
    table.newRowDelta().addDeletes(equalityDeletes(table, columns, rows)).commit();
  }

  static org.apache.iceberg.DeleteFile equalityDeletes(
      Table table, List<String> columns, List<Record> rows) throws IOException {
    EqualityDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile(table))
            .forTable(table)
            .withPartition(partitionOf(table, rows.get(0)))
            .equalityFieldIds(
                columns.stream().map(name -> table.schema().findField(name).fieldId()).toList())
            .createWriterFunc(GenericParquetWriter::create)
            .buildEqualityWriter();
    try (writer) {
      rows.forEach(writer::write);
    }
    return writer.toDeleteFile();
  }

  /** Deletes the first row of each of some files of one partition, by one delete file. */
  static void deleteFirstRows(Table table, List<DataFile> files) throws IOException {
    PositionDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile(table))
            .withSpec(table.spec())
            .withPartition(files.get(0).partition())
            .buildPositionWriter();
    try (writer) {
      files.stream()
          .map(DataFile::location)
          .sorted()
          .forEach(path -> writer.write(PositionDelete.<Record>create().set(path, 0)));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  static List<Record> rows(Table table) throws IOException {
    return rows(table, org.apache.iceberg.expressions.Expressions.alwaysTrue());
  }

  static List<Record> rows(Table table, Expression filter) throws IOException {
    table.refresh();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).where(filter).build()) {
      // Where there are deletes, a row also has its position.
      return StreamSupport.stream(rows.spliterator(), false)
          .map(
              row ->
                  row(
                      table.schema(),
                      IntStream.range(0, table.schema().columns().size())
                          .mapToObj(row::get)
                          .toArray()))
          .toList();
    }
  }

  static List<DataFile> files(Table table) throws IOException {
    table.refresh();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().includeColumnStats().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).map(FileScanTask::file).toList();
    }
  }

  /** The names of the files on disk that Divvy has written. */
  static List<String> written(Table table) throws IOException {
    try (Stream<Path> all =
        java.nio.file.Files.walk(Path.of(table.location().replace("file:", "")))) {
      return all.map(path -> path.getFileName().toString())
          .filter(name -> name.startsWith("part-"))
          .toList();
    }
  }
}
