package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.table.internal.vector.ValueList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.KeyValue;

/** A file's footer. It is read once, and only the summary in a {@link ParquetFile} is kept. */
final class FileMeta {
  private static final int TAIL = 8;
  private static final int FIRST_READ = 8 << 10;

  final InputFile input;

  /** Where in the file it starts. */
  final long offset;

  final List<RowGroupMeta> groups = new ArrayList<>();
  final Map<String, String> entries = new LinkedHashMap<>();
  String createdBy = "";

  /** For each leaf, the id of the {@link ColumnOrder} of its statistics. */
  byte[] orders = {};

  /** The list of schema elements. Its bytes keep what this release cannot name. */
  ByteBuffer schema = ByteBuffer.allocate(0);

  private boolean isEncrypted;

  FileMeta(InputFile input) {
    this.input = input;
    byte[] bytes = read(input);
    this.offset = input.size() - TAIL - bytes.length;
    try {
      parse(new ThriftReader(bytes, 0));
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw ParquetFile.corrupt(input, "its footer cannot be read");
    }
    if (isEncrypted) {
      throw encrypted(input);
    }
  }

  private static byte[] read(InputFile input) {
    if (input.isStream()) {
      throw new BadInputException(
          "Parquet is read from its end, so it cannot come from a pipe; save it to a file first");
    } else if (input.size() == 0) {
      throw new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          input.name(),
          input.name()
              + " is empty, and a Parquet file never is; its writer probably failed, so remove it or write it again");
    }
    try (RangeInput opened = input.open()) {
      int size = (int) Math.min(FIRST_READ, input.size());
      byte[] tail = ParquetFile.read(input, opened, input.size() - size, size);
      String magic =
          size < TAIL + ParquetFile.MAGIC.length ? "" : new String(tail, size - 4, 4, ISO_8859_1);
      if (magic.equals("PARE")) {
        throw encrypted(input);
      }
      int length = magic.equals("PAR1") ? (int) ValueList.INTS.get(tail, size - TAIL) : -1;
      if (length < 0 || length > input.size() - TAIL - ParquetFile.MAGIC.length) {
        throw new BadFileException(
            BadFileException.Kind.CORRUPT_FILE,
            input.name(),
            input.name()
                + " is truncated, or is not Parquet: it has no footer; fetch or write it again");
      }
      return length <= size - TAIL
          ? Arrays.copyOfRange(tail, size - TAIL - length, size - TAIL)
          : ParquetFile.read(input, opened, input.size() - TAIL - length, length);
    } catch (IOException e) {
      throw input.cannotRead(e);
    }
  }

  private static BadInputException encrypted(InputFile input) {
    return new BadInputException(
        input.name() + " is encrypted, and Divvy has no keys; decrypt it first");
  }

  private void parse(ThriftReader in) {
    boolean hasGroups = false;
    for (int id = 0; (id = in.field(id)) != 0; ) {
      int start = in.position;
      switch (id) {
        case 2 -> {
          in.skip();
          schema = ByteBuffer.wrap(Arrays.copyOfRange(in.bytes, start, in.position));
        }
        case 4 -> {
          hasGroups = true;
          for (int left = in.list(); left > 0; left--) {
            groups.add(new RowGroupMeta(in));
          }
        }
        case 5 ->
            in.structures(KeyValue::new)
                .forEach(
                    entry ->
                        entries.put(
                            entry.getKey(), Objects.requireNonNullElse(entry.getValue(), "")));
        case 6 -> createdBy = in.text();
        case 7 -> {
          orders = new byte[in.list()];
          for (int leaf = 0; leaf < orders.length; leaf++) {
            orders[leaf] = (byte) new ThriftReader(in.structure(), 0).field(0);
          }
        }
        case 8 -> {
          isEncrypted = true;
          return;
        }
        default -> in.skip();
      }
    }
    if (!hasGroups || !schema.hasRemaining()) {
      throw new IllegalArgumentException("a required field is missing");
    }
  }

  ParquetSchema parseSchema() {
    try {
      ThriftReader in = new ThriftReader(schema.array(), 0);
      List<byte[]> elements = new ArrayList<>();
      for (int left = in.list(); left > 0; left--) {
        elements.add(in.structure());
      }
      return new ParquetSchema(Node.parse(elements.iterator(), 0));
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw ParquetFile.corrupt(input, String.valueOf(e.getMessage()));
    }
  }
}
