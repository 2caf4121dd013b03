package dev.divvy.avro.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.table.internal.vector.Field;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A file's schema as its writer spelled it. It is parsed once in each process that needs it. */
final class AvroSchema implements Serializable {
  private static final int MAX_CACHED = 64;
  private static final int MAX_CACHED_LENGTH = 256 << 10;

  /** Thousands of files mostly have a few schemas. */
  private static final Map<String, AvroSchema> CACHE = new ConcurrentHashMap<>();

  private record Parsed(Schema schema, Shape shape, List<Field> fields) {}

  private final String text;
  private transient volatile @Nullable Parsed parsed;

  private AvroSchema(String text) {
    this.text = text;
  }

  /** Refuses a schema that is not valid, or that no table can have. */
  static AvroSchema of(String text, InputFile file) {
    if (CACHE.size() > MAX_CACHED) {
      CACHE.clear();
    }
    AvroSchema schema =
        text.length() > MAX_CACHED_LENGTH
            ? new AvroSchema(text)
            : CACHE.computeIfAbsent(text, AvroSchema::new);
    try {
      schema.parsed();
      return schema;
    } catch (BadInputException e) {
      throw Refusals.unreadable(file, String.valueOf(e.getMessage()));
    } catch (RuntimeException | StackOverflowError e) {
      // The parser throws many kinds of exception at JSON that is no schema.
      String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw Refusals.damaged(
          file, "its schema is not valid (" + TerminalEscaper.abbreviate(cause, 200) + ")");
    }
  }

  static AvroSchema of(Schema schema) {
    return new AvroSchema(schema.toString());
  }

  private Parsed parsed() {
    Parsed known = parsed;
    if (known == null) {
      // As lenient as Apache's reader of files, since many writers check neither names nor
      // defaults.
      Schema schema =
          new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(text);
      Shape shape = Shapes.ofRow(schema);
      known = new Parsed(schema, shape, shape.field.children());
      parsed = known;
    }
    return known;
  }

  String text() {
    return text;
  }

  Schema schema() {
    return parsed().schema();
  }

  /** That of a row, which is a record. */
  Shape shape() {
    return parsed().shape();
  }

  List<Field> fields() {
    return parsed().fields();
  }

  /**
   * Whether the same bytes are the same row under both. Docs and the names of types do not count.
   */
  boolean isLike(AvroSchema other) {
    return equals(other) || shape().isLike(other.shape());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AvroSchema that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
