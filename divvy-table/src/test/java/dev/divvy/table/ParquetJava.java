package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/** Writes and reads Parquet with parquet-java's own writer and reader, which Divvy does not use. */
final class ParquetJava {
  private static final ParquetConfiguration SETTINGS =
      new HadoopParquetConfiguration(new Configuration(false));

  private ParquetJava() {}

  static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message m { " + fields + " }");
  }

  /** Each row is a list with a value for each field, as {@link #group} takes them. */
  static String write(String path, String fields, List<?>... rows) throws IOException {
    return write(path, fields, List.of(rows), writer -> writer);
  }

  static String write(
      String path,
      String fields,
      List<? extends List<?>> rows,
      UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    MessageType schema = schema(fields);
    return write(path, schema, rows.stream().map(row -> group(schema, row)).toList(), options);
  }

  static String write(
      String path,
      MessageType schema,
      List<Group> rows,
      UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    Files.createDirectories(Path.of(path).getParent());
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(Path.of(path)))
            .withConf(SETTINGS)
            .withType(schema);
    try (ParquetWriter<Group> writer = options.apply(builder).build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
    return path;
  }

  /** A list that may hold nulls. It stands for a row, a group or the values of a repeated field. */
  static List<Object> list(Object... values) {
    return Arrays.asList(values);
  }

  private static Group group(GroupType type, List<?> values) {
    Group group = new SimpleGroup(type);
    for (int i = 0; i < values.size(); i++) {
      Type field = type.getType(i);
      Object given = values.get(i);
      for (Object value :
          given == null
              ? List.of()
              : field.isRepetition(Type.Repetition.REPEATED) ? (List<?>) given : List.of(given)) {
        add(
            group,
            i,
            value instanceof List<?> members ? group(field.asGroupType(), members) : value);
      }
    }
    return group;
  }

  static void add(Group group, int field, Object value) {
    if (value instanceof Group members) {
      group.add(field, members);
    } else if (value instanceof Integer number) {
      group.add(field, number.intValue());
    } else if (value instanceof Long number) {
      group.add(field, number.longValue());
    } else if (value instanceof Float number) {
      group.add(field, number.floatValue());
    } else if (value instanceof Double number) {
      group.add(field, number.doubleValue());
    } else if (value instanceof Boolean truth) {
      group.add(field, truth.booleanValue());
    } else if (value instanceof String text) {
      group.add(field, text);
    } else {
      group.add(field, Binary.fromConstantByteArray((byte[]) value));
    }
  }

  static ParquetFileReader open(String path) throws IOException {
    return ParquetFileReader.open(
        new LocalInputFile(Path.of(path)),
        ParquetReadOptions.builder(SETTINGS).usePageChecksumVerification().build());
  }

  static MessageType schemaOf(String path) throws IOException {
    try (ParquetFileReader reader = open(path)) {
      return reader.getFileMetaData().getSchema();
    }
  }

  static List<String> paths(WriteResult result) {
    return result.output().files().stream().map(FileSet.Entry::path).toList();
  }

  static List<String> rows(WriteResult result) throws IOException {
    List<String> rows = new ArrayList<>();
    for (String path : paths(result)) {
      rows.addAll(rows(path));
    }
    return rows;
  }

  /** Each row as text, such as {@code {id=1 tags={list={element=a}}}}. Nulls are left out. */
  static List<String> rows(String path) throws IOException {
    List<String> rows = new ArrayList<>();
    try (ParquetFileReader reader = open(path)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long row = 0; row < pages.getRowCount(); row++) {
          rows.add(text(records.read()));
        }
      }
    }
    return rows;
  }

  private static String text(Group group) {
    StringJoiner text = new StringJoiner(" ", "{", "}");
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      Type type = group.getType().getType(field);
      for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
        text.add(
            type.getName()
                + "="
                + (type.isPrimitive() ? text(group, field, i) : text(group.getGroup(field, i))));
      }
    }
    return text.toString();
  }

  private static String text(Group group, int field, int index) {
    return switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          new String(group.getBinary(field, index).getBytes(), ISO_8859_1);
      case INT96 -> HexFormat.of().formatHex(group.getInt96(field, index).getBytes());
      default -> group.getValueToString(field, index);
    };
  }

  /** The footer as it lies in the file, before a reader has made allowances. */
  static FileMetaData footer(String path) throws IOException {
    byte[] file = Files.readAllBytes(Path.of(path));
    return Util.readFileMetaData(from(file, footerStart(file)));
  }

  static ColumnMetaData firstChunk(FileMetaData footer) {
    return footer.getRow_groups().get(0).getColumns().get(0).getMeta_data();
  }

  static void editFooter(String path, Consumer<FileMetaData> edit) throws IOException {
    byte[] file = Files.readAllBytes(Path.of(path));
    FileMetaData footer = footer(path);
    edit.accept(footer);
    writeRaw(path, Arrays.copyOfRange(file, 4, footerStart(file)), footer);
  }

  static void writeRaw(String path, byte[] pages, FileMetaData footer) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes("PAR1".getBytes(UTF_8));
    out.writeBytes(pages);
    Util.writeFileMetaData(footer, out);
    out.writeBytes(littleEndian(4).putInt(out.size() - 4 - pages.length).array());
    out.writeBytes("PAR1".getBytes(UTF_8));
    Files.write(Path.of(path), out.toByteArray());
  }

  static ByteBuffer littleEndian(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  static ByteArrayInputStream from(byte[] file, long position) {
    return new ByteArrayInputStream(file, (int) position, file.length - (int) position);
  }

  private static int footerStart(byte[] file) {
    return file.length
        - 8
        - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
  }
}
