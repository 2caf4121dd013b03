package dev.divvy.table;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Files of one random schema, whose first field is a key, each written with other settings. */
final class RandomParquet {
  private record Kind(String declaration, Function<Random, Object> values) {}

  private static final double[] ODD_NUMBERS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };
  private static final List<String> LETTERS = List.of("a", "z", "\u007F", "é", "語", "😀");
  private static final List<Kind> KINDS =
      List.of(
          new Kind("boolean %s", Random::nextBoolean),
          new Kind("int32 %s", Random::nextInt),
          new Kind("int32 %s (INTEGER(8,true))", r -> r.nextInt(-128, 128)),
          new Kind("int32 %s (INTEGER(16,false))", r -> r.nextInt(1 << 16)),
          new Kind("int32 %s (INTEGER(32,false))", Random::nextInt),
          new Kind("int32 %s (DATE)", r -> r.nextInt(-50_000, 50_000)),
          new Kind("int32 %s (TIME(MILLIS,true))", r -> r.nextInt(86_400_000)),
          new Kind("int32 %s (DECIMAL(9,2))", r -> r.nextInt(-999_999, 999_999)),
          new Kind("int64 %s", Random::nextLong),
          new Kind("int64 %s (INTEGER(64,false))", Random::nextLong),
          new Kind("int64 %s (TIME(NANOS,false))", r -> r.nextLong(86_400_000_000_000L)),
          new Kind("int64 %s (TIMESTAMP(MILLIS,true))", r -> r.nextLong() >> 20),
          new Kind("int64 %s (TIMESTAMP(MICROS,false))", r -> r.nextLong() >> 10),
          new Kind("int64 %s (TIMESTAMP(NANOS,true))", Random::nextLong),
          new Kind("int64 %s (DECIMAL(18,4))", r -> r.nextLong() >> 8),
          new Kind(
              "int96 %s",
              r ->
                  new NanoTime(2_440_000 + r.nextInt(20_000), r.nextLong(86_400_000_000_000L))
                      .toBinary()
                      .getBytes()),
          new Kind("float %s", r -> (float) number(r)),
          new Kind("double %s", RandomParquet::number),
          new Kind("binary %s", r -> bytes(r, r.nextInt(100))),
          new Kind("binary %s (STRING)", r -> text(r, r.nextInt(20) == 0 ? 400 : 8)),
          new Kind("binary %s (ENUM)", r -> text(r, 3)),
          new Kind("binary %s (JSON)", r -> "[" + r.nextInt() + "]"),
          new Kind("binary %s (BSON)", r -> bytes(r, 5)),
          new Kind(
              "binary %s (DECIMAL(30,5))",
              r -> new BigInteger(bytes(r, r.nextInt(1, 12))).toByteArray()),
          new Kind("fixed_len_byte_array(3) %s", r -> bytes(r, 3)),
          new Kind("fixed_len_byte_array(9) %s (DECIMAL(20,3))", r -> signExtended(r.nextLong())),
          new Kind("fixed_len_byte_array(16) %s (UUID)", r -> bytes(r, 16)),
          new Kind("fixed_len_byte_array(2) %s (FLOAT16)", RandomParquet::half),
          new Kind("fixed_len_byte_array(12) %s (INTERVAL)", r -> bytes(r, 12)));

  final MessageType schema;
  private final Random random;
  private final Map<String, Kind> kinds = new HashMap<>();
  private int nextKind;
  private int lastId;

  RandomParquet(int seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    nextKind = 5 * seed; // Kinds are taken in turn, so that a few seeds meet them all.
    StringBuilder fields = new StringBuilder("required int32 k;");
    for (int i = 0; i < 4; i++) {
      fields.append(field(pick(List.of("required", "optional", "optional", "repeated")), 0));
    }
    schema = ParquetJava.schema(fields.toString());
  }

  private String field(String repetition, int depth) {
    int id = ++lastId;
    String name = "f" + id;
    String group = repetition + " group " + name;
    int shape = depth > 2 ? 9 : random.nextInt(repetition.equals("repeated") ? 3 : 0, 10);
    return switch (shape) {
      case 0, 1 ->
          "%s (LIST) = %d { repeated group list { %s } }".formatted(group, id, member(depth));
      case 2 ->
          "%s (MAP) = %d { repeated group key_value { %s %s } }"
              .formatted(group, id, field("required", 3), member(depth));
      case 3 -> "%s = %d { %s %s }".formatted(group, id, member(depth), member(depth));
      default -> {
        kinds.put(name, KINDS.get(nextKind++ % KINDS.size()));
        yield "%s %s = %d;"
            .formatted(repetition, kinds.get(name).declaration().formatted(name), id);
      }
    };
  }

  private String member(int depth) {
    return field(pick(List.of("required", "optional")), depth + 1);
  }

  /** Writes two to four files into a folder, and returns their rows as parquet-java reads them. */
  List<String> writeTo(String folder) throws IOException {
    List<String> rows = new ArrayList<>();
    for (int file = random.nextInt(2, 5); file > 0; file--) {
      int count = rows.isEmpty() ? pick(List.of(40, 300, 1500)) : pick(List.of(0, 1, 9, 200));
      rows.addAll(0, ParquetJava.rows(write(folder + "/" + file + ".parquet", count)));
    }
    return rows;
  }

  String write(String path, int count) throws IOException {
    double nulls = pick(List.of(0.0, 0.1, 0.1, 0.5, 0.98));
    int distinct = pick(List.of(1, 7, 300, Integer.MAX_VALUE, Integer.MAX_VALUE));
    List<Group> rows =
        IntStream.range(0, count).mapToObj(row -> group(schema, nulls, distinct)).toList();
    return ParquetJava.write(
        path,
        schema,
        rows,
        writer ->
            writer
                .withWriterVersion(pick(List.of(WriterVersion.values())))
                .withCompressionCodec(
                    CompressionCodecName.valueOf(
                        pick(List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"))))
                .withDictionaryEncoding(random.nextBoolean())
                .withDictionaryPageSize(pick(List.of(256, 1 << 16)))
                .withByteStreamSplitEncoding(random.nextBoolean())
                .withPageWriteChecksumEnabled(random.nextBoolean())
                .withMinRowCountForPageSizeCheck(1)
                .withPageSize(1 << 16)
                .withPageRowCountLimit(pick(List.of(13, 100, 20_000, 20_000)))
                .withRowGroupRowCountLimit(pick(List.of(150, 100_000, 100_000))));
  }

  private Group group(GroupType type, double nulls, int distinct) {
    Group group = new SimpleGroup(type);
    for (int i = 0; i < type.getFieldCount(); i++) {
      Type field = type.getType(i);
      int count =
          switch (field.getRepetition()) {
            case REQUIRED -> 1;
            case OPTIONAL -> random.nextDouble() < nulls ? 0 : 1;
            case REPEATED -> random.nextInt(4);
          };
      for (; count > 0; count--) {
        ParquetJava.add(
            group,
            i,
            field.isPrimitive()
                ? value(field.getName(), distinct)
                : group(field.asGroupType(), nulls, distinct));
      }
    }
    return group;
  }

  private Object value(String name, int distinct) {
    return name.equals("k")
        ? random.nextInt(10)
        : kinds
            .get(name)
            .values()
            .apply(new Random(random.nextInt(distinct) * 0x9E3779B97F4A7C15L + name.hashCode()));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static double number(Random random) {
    return random.nextInt(12) == 0
        ? ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)]
        : random.nextGaussian();
  }

  private static byte[] half(Random random) {
    int magnitude =
        random.nextInt(12) == 0
            ? List.of(0, 0, 0x7C00, 0x7E00).get(random.nextInt(4))
            : random.nextInt(0x7C00);
    return ParquetJava.littleEndian(2)
        .putShort((short) (magnitude | random.nextInt(2) << 15))
        .array();
  }

  private static byte[] signExtended(long number) {
    return ByteBuffer.allocate(9).put((byte) (number >> 63)).putLong(number).array();
  }

  private static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static String text(Random random, int longest) {
    return String.join(
        "",
        random.ints(random.nextInt(longest), 0, LETTERS.size()).mapToObj(LETTERS::get).toList());
  }
}
