package dev.divvy.table.internal.format.parquet.footer;

import java.util.Locale;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * The type of a stored field, in words for people. Two that can be joined as they are get the same.
 */
public final class TypeWords {
  private TypeWords() {}

  /** Takes the element's logical type, which is unset if it has none. */
  public static String of(SchemaElement element, LogicalType logical) {
    if (logical.isSetINTEGER()) {
      return (logical.getINTEGER().isSigned ? "int" : "uint") + logical.getINTEGER().bitWidth;
    } else if (logical.isSetDECIMAL()) {
      return "decimal("
          + logical.getDECIMAL().precision
          + ","
          + logical.getDECIMAL().scale
          + ") stored as "
          + stored(element);
    } else if (logical.isSetTIMESTAMP()) {
      return "a timestamp "
          + (logical.getTIMESTAMP().isAdjustedToUTC ? "" : "without a zone ")
          + in(logical.getTIMESTAMP().unit);
    } else if (logical.isSetTIME()) {
      return "a time "
          + (logical.getTIME().isAdjustedToUTC ? "in UTC " : "")
          + in(logical.getTIME().unit);
    } else if (logical.isSet()) {
      return logical.isSetUNKNOWN()
          ? "null"
          : logical.getSetField().name().toLowerCase(Locale.ROOT);
    }
    return element.isSetType() ? stored(element) : "a struct";
  }

  private static String in(org.apache.parquet.format.TimeUnit unit) {
    return "in "
        + (unit.isSetMILLIS() ? "milli" : unit.isSetMICROS() ? "micro" : "nano")
        + "seconds";
  }

  private static String stored(SchemaElement leaf) {
    return switch (leaf.getType()) {
      case BYTE_ARRAY -> "binary";
      case FIXED_LEN_BYTE_ARRAY -> "binary(" + leaf.getType_length() + ")";
      case INT96 -> "an INT96 timestamp";
      default -> leaf.getType().name().toLowerCase(Locale.ROOT);
    };
  }
}
