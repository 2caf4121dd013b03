package dev.divvy.avro;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;

/** Makes up schemas, and values for them. */
final class RandomAvro {
  private static final List<String> LEAVES =
      List.of(
          "'boolean'",
          "'int'",
          "'long'",
          "'float'",
          "'double'",
          "'string'",
          "'bytes'",
          "'null'",
          "{'type':'int','logicalType':'date'}",
          "{'type':'int','logicalType':'time-millis'}",
          "{'type':'long','logicalType':'time-micros'}",
          "{'type':'long','logicalType':'timestamp-millis'}",
          "{'type':'long','logicalType':'local-timestamp-micros'}",
          "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
          "{'type':'bytes','logicalType':'decimal','precision':64,'scale':3}",
          "{'type':'fixed','name':'@','size':10,'logicalType':'decimal','precision':18}",
          "{'type':'fixed','name':'@','size':16,'logicalType':'uuid'}",
          "{'type':'fixed','name':'@','size':3}",
          "{'type':'enum','name':'@','symbols':['LOW','HIGH']}");

  private final Random random;
  private int names;

  RandomAvro(long seed) {
    random = new Random(seed);
  }

  /** A record whose first field, {@code n}, is an int. */
  Schema schema() {
    return AvroFixture.record("{'name':'n','type':'int'}," + fields(6, 0));
  }

  private String fields(int count, int depth) {
    return IntStream.range(0, count)
        .mapToObj(i -> "{'name':'f" + i + "','doc':'Some words.','type':" + type(depth) + "}")
        .collect(Collectors.joining(","));
  }

  private String type(int depth) {
    String own = plain(depth);
    return switch (own.equals("'null'") ? 0 : random.nextInt(6)) {
      case 1, 2 -> "['null'," + own + "]";
      case 3 -> "[" + own + ",'null']";
      case 4 -> "[" + record(depth + 1) + (random.nextBoolean() ? ",'null'," : ",") + own + "]";
      default -> own;
    };
  }

  private String plain(int depth) {
    return switch (depth > 2 ? -1 : random.nextInt(7)) {
      case 0 -> "{'type':'array','items':" + type(depth + 1) + "}";
      case 1 -> "{'type':'map','values':" + type(depth + 1) + "}";
      case 2 -> record(depth + 1);
      default -> LEAVES.get(random.nextInt(LEAVES.size())).replace("@", "T" + names++);
    };
  }

  private String record(int depth) {
    return "{'type':'record','name':'T"
        + names++
        + "','fields':["
        + (depth > 3 ? "{'name':'x','type':'long'}" : fields(1 + random.nextInt(2), depth))
        + "]}";
  }

  /** Rows whose {@code n} counts up. */
  List<Object> rows(Schema schema, int from, int to) {
    List<Object> rows = new ArrayList<>();
    for (int n = from; n < to; n++) {
      GenericData.Record row = (GenericData.Record) value(schema);
      row.put("n", n);
      rows.add(row);
    }
    return rows;
  }

  private Object value(Schema schema) {
    boolean isTime = schema.getLogicalType() != null;
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> random.nextBoolean();
      case INT -> isTime ? random.nextInt(50_000) : random.nextInt() >> random.nextInt(32);
      case LONG ->
          isTime ? random.nextLong(86_400_000_000L) : random.nextLong() >> random.nextInt(64);
      case FLOAT -> random.nextFloat();
      case DOUBLE -> random.nextGaussian();
      case STRING -> "é😀a".repeat(random.nextInt(3));
      case BYTES -> ByteBuffer.wrap(bytes(schema, random.nextInt(4)));
      case FIXED -> new GenericData.Fixed(schema, bytes(schema, schema.getFixedSize()));
      case ENUM ->
          new GenericData.EnumSymbol(schema, schema.getEnumSymbols().get(random.nextInt(2)));
      case UNION -> value(schema.getTypes().get(random.nextInt(schema.getTypes().size())));
      case ARRAY ->
          Stream.generate(() -> value(schema.getElementType())).limit(random.nextInt(3)).toList();
      case MAP -> {
        Map<String, Object> map = new HashMap<>();
        IntStream.range(0, random.nextInt(3))
            .forEach(i -> map.put("k" + i, value(schema.getValueType())));
        yield map;
      }
      case RECORD -> {
        GenericData.Record record = new GenericData.Record(schema);
        schema.getFields().forEach(field -> record.put(field.pos(), value(field.schema())));
        yield record;
      }
    };
  }

  private byte[] bytes(Schema schema, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    if (!(schema.getLogicalType() instanceof LogicalTypes.Decimal decimal)) {
      return bytes;
    }
    BigInteger number = new BigInteger(random.nextInt(3 * decimal.getPrecision()), random);
    byte[] shortest = (random.nextBoolean() ? number : number.negate()).toByteArray();
    if (schema.getType() == Schema.Type.BYTES) {
      return shortest;
    }
    Arrays.fill(bytes, (byte) (shortest[0] >> 7));
    System.arraycopy(shortest, 0, bytes, length - shortest.length, shortest.length);
    return bytes;
  }
}
