package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * What the values of a column of untyped text have in common, and so the type that gives every one
 * of them back. {@code 007}, {@code +5}, {@code 03/04/2024} and a time with an offset stay text.
 */
final class TextInference implements Serializable {
  /**
   * Once a column has a word, so many values of a batch are still looked at. They show whether the
   * word is an exception.
   */
  private static final int VALUES_OF_TEXT = 8;

  /** The first value of each kind. */
  private final Map<TextKind, String> examples = new LinkedHashMap<>();

  private final NumberInference numbers = new NumberInference();
  private boolean hasFraction;
  private boolean hasNanos;
  private boolean allFitNanos = true;

  void add(ValueList texts, TextClassifier text) {
    TextKind last = null;
    boolean isText = examples.containsKey(TextKind.WORD);
    for (int i = 0; i < texts.count && (i < VALUES_OF_TEXT || !isText); i++) {
      TextKind kind = text.kindOf(texts.data, texts.start(i), texts.end(i));
      if (kind.isTime()) {
        kind = text.time.isExact ? kind : TextKind.WORD;
        hasNanos |= text.time.nanos % 1000 != 0;
        allFitNanos &= text.time.fitsNanoseconds();
      } else if (kind.isNumber() && kind != TextKind.PADDED_NUMBER) {
        hasFraction |= kind == TextKind.NUMBER && text.digits.scale > 0;
        numbers.add(text.number, text.start, text.end, text.digits);
      }
      if (kind != last && !examples.containsKey(kind)) {
        examples.put(kind, ValueText.shortened(new String(texts.copyOf(i), UTF_8)));
        isText |= kind == TextKind.WORD;
      }
      last = kind;
    }
  }

  void merge(TextInference later) {
    later.examples.forEach(examples::putIfAbsent);
    numbers.merge(later.numbers);
    hasFraction |= later.hasFraction;
    hasNanos |= later.hasNanos;
    allFitNanos &= later.allFitNanos;
  }

  boolean isEmpty() {
    return examples.isEmpty();
  }

  Column column(String name, boolean hasDecimalCommas) {
    Type type = type();
    return new Column(
        name,
        type,
        ValueText.isNumber(type) && hasDecimalCommas
            ? TextFormat.DECIMAL_COMMA
            : ValueText.isTime(type) && hasNanos ? TextFormat.NANOSECONDS : null);
  }

  private Type type() {
    Set<TextKind> kinds = examples.keySet();
    if (kinds.isEmpty() || kinds.stream().anyMatch(this::staysText)) {
      return Type.STRING;
    } else if (kinds.stream().allMatch(TextKind::isNumber)) {
      return Objects.requireNonNullElse(
          numbers.type(!kinds.equals(Set.of(TextKind.NUMBER))), Type.STRING);
    } else if (kinds.size() > 1 || (hasNanos && !allFitNanos)) {
      return Type.STRING;
    }
    return switch (kinds.iterator().next()) {
      case BOOLEAN -> Type.BOOLEAN;
      case DATE -> Type.DATE;
      case LOCAL_TIME -> Type.TIMESTAMP_NTZ;
      default -> Type.TIMESTAMP;
    };
  }

  private boolean staysText(TextKind kind) {
    return switch (kind) {
      case BLANK, PADDED_NUMBER, OFFSET_TIME, WORD -> true;
      case MAYBE_FLOAT -> !hasFraction && !examples.containsKey(TextKind.FLOAT);
      default -> false;
    };
  }

  /** The value without which the column might have had a type. */
  Optional<String> culprit() {
    List<TextKind> kinds = List.copyOf(examples.keySet());
    String word = examples.get(TextKind.WORD);
    boolean isPlainlyText =
        kinds.size() == 1
            && (word == null
                ? kinds.contains(TextKind.BLANK)
                : !ValueText.resemblesNumberOrNull(word));
    return kinds.isEmpty() || isPlainlyText || type() != Type.STRING
        ? Optional.empty()
        : Optional.ofNullable(
            examples.get(
                kinds.stream()
                    .filter(this::staysText)
                    .findFirst()
                    .orElse(kinds.get(kinds.size() - 1))));
  }
}
