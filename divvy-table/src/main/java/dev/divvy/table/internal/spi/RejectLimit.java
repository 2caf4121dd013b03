package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.io.Serializable;

/**
 * How many records a run may set aside and still commit. It fails only past both bounds.
 *
 * @param share of all records, from 0 to 1
 */
public record RejectLimit(long records, double share) implements Serializable {
  public static final RejectLimit DEFAULT = new RejectLimit(100, 0.1);

  /** Reads {@code 500} or {@code 2.5%}. */
  public static RejectLimit parse(String text) {
    String bare = text.strip();
    if (bare.matches("\\d{1,18}")) {
      return new RejectLimit(Long.parseLong(bare), 0);
    } else if (bare.matches("(100(\\.0*)?|\\d?\\d(\\.\\d+)?)%")) {
      return new RejectLimit(0, Double.parseDouble(bare.replace("%", "")) / 100);
    }
    throw new BadInputException(
        Message.of(
            Option.MAX_REJECTS,
            " is '",
            text,
            "'; give a number of records, or a percentage from 0% to 100%"));
  }

  /** An input of nothing but bad records passes only a limit of 100%. */
  boolean allows(long rejected, long all) {
    return share == 1
        || rejected == 0
        || (rejected < all && (rejected <= records || (double) rejected / all <= share));
  }
}
