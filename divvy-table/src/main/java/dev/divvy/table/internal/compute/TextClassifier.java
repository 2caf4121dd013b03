package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.DecimalCommas;
import dev.divvy.table.internal.value.Swar;

/**
 * The one place that decides what untyped text spells. {@link TypeInference} asks it for a type
 * that keeps every value, and {@link TextSurvey} for the type by which a key compares. One thread
 * uses it.
 */
final class TextClassifier {
  /** After a time, that time. */
  final IsoTime time = new IsoTime();

  /** After a number, its text with a point and its digits. */
  final Digits digits = new Digits();

  byte[] number = {};
  int start;
  int end;

  private final boolean hasDecimalCommas;
  private byte[] key = new byte[64];

  TextClassifier(boolean hasDecimalCommas) {
    this.hasDecimalCommas = hasDecimalCommas;
  }

  TextKind kindOf(byte[] text, int from, int to) {
    byte[] pointed = hasDecimalCommas ? DecimalCommas.toPoint(text, from, to) : text;
    if (pointed != null) {
      number = pointed;
      start = hasDecimalCommas ? 0 : from;
      end = hasDecimalCommas ? pointed.length : to;
      if (digits.scanFloat(number, start, end)) {
        return kindOfDigits();
      }
    }
    int first = NumberKey.afterBlanks(text, from, to);
    if (first == to) {
      return TextKind.BLANK;
    } else if (time.parse(text, first, NumberKey.beforeBlanks(text, first, to))) {
      time.isExact &= first == from && NumberKey.beforeBlanks(text, first, to) == to;
      return !time.hasClock
          ? TextKind.DATE
          : !time.hasZone
              ? TextKind.LOCAL_TIME
              : time.offset == 0 ? TextKind.UTC_TIME : TextKind.OFFSET_TIME;
    } else if (TextParser.parseBoolean(text, from, to - from) != TextParser.NONE) {
      return TextKind.BOOLEAN;
    }
    return pointed == null ? TextKind.WORD : kindOfOtherNumber();
  }

  private TextKind kindOfDigits() {
    if (!digits.hasExponent && !digits.isNegativeZero()) {
      return TextKind.NUMBER;
    }
    boolean hasSign = digits.hasExponent && Swar.indexOf(number, start + 1, end, '+', '-') < end;
    return digits.scale > 0 || hasSign ? TextKind.FLOAT : TextKind.MAYBE_FLOAT;
  }

  private TextKind kindOfOtherNumber() {
    key =
        end - start + NumberKey.OVERHEAD <= key.length
            ? key
            : new byte[end - start + NumberKey.OVERHEAD];
    if (NumberKey.write(number, start, end, key, 0) == NumberKey.NO_NUMBER) {
      return TextKind.WORD;
    }
    return NumberKey.isFinite(key[0]) ? TextKind.PADDED_NUMBER : TextKind.MAYBE_FLOAT;
  }
}
