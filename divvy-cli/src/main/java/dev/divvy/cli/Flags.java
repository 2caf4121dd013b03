package dev.divvy.cli;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.util.Locale;
import java.util.Map;

/** Spells the options that the library's messages name as the command line's flags. */
final class Flags {
  /** Those whose flag is not simply the method's name, followed by its argument. */
  private static final Map<Option, String> IRREGULAR =
      Map.ofEntries(
          Map.entry(Option.REBALANCE_IN_PLACE, "rebalance --in-place"),
          Map.entry(Option.IN_PLACE, "--in-place"),
          Map.entry(Option.REBALANCE_TO_OUTPUT, "rebalance -o"),
          Map.entry(Option.OUTPUT, "-o"),
          Map.entry(Option.APPEND_ALL, "--append=all"),
          Map.entry(Option.OVERWRITE_ALL, "--overwrite=all"),
          Map.entry(Option.OVERWRITE_PARTITIONS, "--overwrite=partitions"),
          Map.entry(Option.OUT_DELIMITER, "--out-delimiter"),
          Map.entry(Option.ofWriter("escape"), "--out-escape"),
          Map.entry(Option.NULL, "--null"),
          Map.entry(Option.HEADER_AND_COLUMNS, "--header --columns"),
          Map.entry(Option.HEADER, "--header"),
          Map.entry(Option.NO_HEADER, "--no-header"),
          Map.entry(Option.NO_QUOTING, "--quote ''"),
          Map.entry(Option.QUOTING, "--quote '\"'"),
          Map.entry(Option.WINDOWS_ENCODING, "--encoding windows-1252"),
          Map.entry(Option.TO_ICEBERG, "--to iceberg"),
          Map.entry(Option.TMP_DIR, "--tmp-dir"));

  private Flags() {}

  static String in(Message message) {
    return message.spell(option -> IRREGULAR.getOrDefault(option, regular(option)));
  }

  private static String regular(Option option) {
    return "--"
        + option.method().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT)
        + (option.argument() == null ? "" : " " + option.argument());
  }
}
