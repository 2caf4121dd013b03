package dev.divvy.arrow.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.spi.Suffix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.arrow.flatbuf.Footer;
import org.jspecify.annotations.Nullable;

/** Reads the metadata of all messages of a file or a stream, and none of their values. */
final class Indexer {
  /** What a file starts with. It ends with the same letters. */
  static final byte[] MAGIC = {'A', 'R', 'R', 'O', 'W', '1', 0, 0};

  static final int MAGIC_LETTERS = 6;

  private static final byte[] FEATHER_1 = {'F', 'E', 'A', '1'};

  private final Source.Opened file;
  private final FileSchema schema;

  /** A field that uses each dictionary. */
  private final Map<Long, FieldLayout> users = new HashMap<>();

  private final Map<Long, List<Dictionaries.Version>> versions = new HashMap<>();
  private final List<Run> runs = new ArrayList<>();

  /** Null if a dictionary has been replaced since the last record batch. */
  private @Nullable Dictionaries current;

  private long rows;
  private long endOfLast;

  private Indexer(Source.Opened file, FileSchema schema) {
    this.file = file;
    this.schema = schema;
    for (FieldLayout leaf : FieldLayout.leavesOf(schema.columns())) {
      FieldLayout first =
          leaf.index() == null ? null : users.putIfAbsent(leaf.dictionaryId(), leaf);
      DamageException.unless(
          first == null || first.type().equals(leaf.type()),
          "fields of two types share a dictionary");
    }
  }

  /** Takes a function that may put an equal schema in the place of the file's own. */
  static ArrowFile index(Source source, UnaryOperator<FileSchema> shared) {
    try (Source.Opened file = source.open()) {
      return source.blamed(
          () -> {
            Region bytes = file.bytes();
            DamageException.unless(bytes.length > 0, "it is empty");
            if (has(bytes, 0, FEATHER_1, FEATHER_1.length)) {
              throw new BadInputException(
                  "it is Feather V1, which Divvy does not read; read it with pyarrow.feather and write it again, which gives V2");
            }
            Indexer indexer =
                has(bytes, 0, MAGIC, MAGIC_LETTERS) ? ofFile(file, shared) : ofStream(file, shared);
            return new ArrowFile(
                source, indexer.schema, List.copyOf(indexer.runs), indexer.versions, indexer.rows);
          });
    }
  }

  private static boolean has(Region bytes, long position, byte[] letters, int count) {
    if (position < 0 || position + count > bytes.length) {
      return false;
    }
    Region.Slice slice = bytes.readAhead(position, count, 8 << 10);
    return Arrays.equals(slice.data(), slice.at(), slice.at() + count, letters, 0, count);
  }

  private record Listed(FileSchema schema, List<Long> dictionaries, LongStream batches) {}

  /**
   * Only the footer says what counts, and its dictionaries may lie after the batches that use them.
   */
  private static Indexer ofFile(Source.Opened file, UnaryOperator<FileSchema> shared) {
    Region bytes = file.bytes();
    long tail = bytes.length - MAGIC_LETTERS - 4;
    DamageException.unless(
        tail >= MAGIC.length && has(bytes, tail + 4, MAGIC, MAGIC_LETTERS),
        "it has no footer, and may be cut short");
    int length = (int) bytes.read(tail, 4).number(0, 4);
    Listed listed =
        IpcMessage.parsed(
            bytes,
            tail - length,
            length,
            buffer -> {
              Footer footer = Footer.getRootAsFooter(buffer);
              return new Listed(
                  FileSchema.of(footer.schema(), length),
                  LongStream.of(
                          IpcMessage.longs(
                              footer.dictionariesLength(),
                              length,
                              i -> footer.dictionaries(i).offset()))
                      .boxed()
                      .toList(),
                  LongStream.of(
                      IpcMessage.longs(
                          footer.recordBatchesLength(),
                          length,
                          i -> footer.recordBatches(i).offset())));
            });
    Indexer indexer = new Indexer(file, shared.apply(listed.schema()));
    long[] total = {0};
    LongFunction<IpcMessage> read =
        start -> {
          IpcMessage message = IpcMessage.read(bytes, start);
          total[0] += message.end() - start;
          DamageException.unless(total[0] <= bytes.length, "its footer lists a message twice");
          return message;
        };
    listed.dictionaries().forEach(start -> indexer.addDictionary(read.apply(start)));
    listed.batches().forEach(start -> indexer.addBatch(read.apply(start)));
    return indexer;
  }

  private static Indexer ofStream(Source.Opened file, UnaryOperator<FileSchema> shared) {
    Region bytes = file.bytes();
    IpcMessage message = IpcMessage.read(bytes, 0);
    if (!(message.header() instanceof IpcMessage.OfSchema first)) {
      throw new DamageException("it does not start with a schema");
    }
    Indexer indexer = new Indexer(file, shared.apply(first.schema()));
    while (message.end() < bytes.length) {
      if (message.header() instanceof IpcMessage.End) {
        throw new BadInputException(
            "it goes on after the end of its stream; if it is several streams, give each as a file of its own");
      }
      message = IpcMessage.read(bytes, message.end());
      if (message.header() instanceof IpcMessage.OfDictionary) {
        indexer.addDictionary(message);
      } else if (!(message.header() instanceof IpcMessage.End)) {
        indexer.addBatch(message);
      }
    }
    // What a pipe or a program gave has no file's name, and only the mark shows that it is whole.
    InputFile input = file.source().input();
    if ((input.isStream() || Suffix.of(input.name()).isEmpty())
        && !(message.header() instanceof IpcMessage.End)) {
      throw new BadInputException(
          "its stream has no mark at its end, so its writer may have failed; have the writer close the stream, or save it as a file that ends in .arrows");
    }
    return indexer;
  }

  private void addDictionary(IpcMessage message) {
    FieldLayout user =
        message.header() instanceof IpcMessage.OfDictionary own ? users.get(own.id()) : null;
    if (user == null) {
      throw new DamageException("a dictionary belongs to no field");
    }
    IpcMessage.OfDictionary header = (IpcMessage.OfDictionary) message.header();
    weigh(message, header.values(), List.of(user.dictionaryValues()));
    List<Dictionaries.Version> own =
        versions.computeIfAbsent(header.id(), first -> new ArrayList<>());
    if (own.isEmpty() || !header.isDelta()) {
      own.add(new Dictionaries.Version());
      current = null;
    }
    own.get(own.size() - 1).messages.add(message.start());
  }

  private long weigh(IpcMessage message, IpcMessage.OfBatch batch, List<FieldLayout> columns) {
    try (BatchBody body = new BatchBody(file, message, batch)) {
      return ArrowArray.columnsOf(columns, batch, body).stream()
          .mapToLong(ArrowArray::checkedBytes)
          .sum();
    }
  }

  private void addBatch(IpcMessage message) {
    if (!(message.header() instanceof IpcMessage.OfBatch batch)) {
      throw new DamageException("a record batch was expected");
    } else if (batch.rows() > Integer.MAX_VALUE) {
      throw new BadInputException(
          "it has a record batch of more than "
              + Amounts.count(Integer.MAX_VALUE, "row")
              + ", the limit; write smaller ones");
    }
    long bytes = Math.max(weigh(message, batch, schema.columns()), batch.rows());
    if (batch.rows() == 0) {
      return;
    }
    Run last = current == null || endOfLast != message.start() ? null : runs.get(runs.size() - 1);
    if (current == null) {
      Map<Long, Dictionaries.Version> latest = new HashMap<>();
      versions.forEach((id, all) -> latest.put(id, all.get(all.size() - 1)));
      current = new Dictionaries(latest);
    }
    current.versions().values().forEach(version -> version.rows += batch.rows());
    if (last != null && last.codec() == batch.codec() && last.bytes() + bytes <= Morsel.MAX_BYTES) {
      runs.set(
          runs.size() - 1,
          new Run(
              last.start(),
              last.batches() + 1,
              last.firstRow(),
              last.rows() + (int) batch.rows(),
              last.bytes() + bytes,
              last.codec(),
              current));
    } else {
      runs.add(
          new Run(message.start(), 1, rows, (int) batch.rows(), bytes, batch.codec(), current));
    }
    rows += batch.rows();
    endOfLast = message.end();
  }
}
