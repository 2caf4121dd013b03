package dev.divvy.cli;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The library's messages name its Java options. This puts the command line's flags in their place.
 */
final class Flags {
  /** Those whose flag is not simply the method's name, each before any that it starts with. */
  private static final List<Map.Entry<String, String>> IRREGULAR =
      List.of(
          Map.entry("InPlace.of(...).rebalance", "rebalance --in-place"),
          Map.entry("InPlace.rebalance", "--in-place"),
          Map.entry("Table.rebalance(...).write", "rebalance -o"),
          Map.entry("TableWriter.overwrite(ALL)", "--overwrite=all"),
          Map.entry("TableWriter.overwrite(PARTITIONS)", "--overwrite=partitions"),
          Map.entry("TableWriter.delimiter", "--out-delimiter"),
          Map.entry("TableWriter.escape", "--out-escape"),
          Map.entry("ReadOptions.nullText", "--null"),
          Map.entry("Table.write", "-o"),
          Map.entry("Table.sortBy", "--sort-by"),
          Map.entry("Table.clusterBy", "--cluster-by"),
          Map.entry("Table.shuffle", "--shuffle"),
          Map.entry("ReadOptions.header(true).columns", "--header --columns"),
          Map.entry("ReadOptions.header(true)", "--header"),
          Map.entry("ReadOptions.header(false)", "--no-header"),
          Map.entry("ReadOptions.quoting(false)", "--quote ''"),
          Map.entry("ReadOptions.quoting(true)", "--quote '\"'"),
          Map.entry("Charset.forName(\"windows-1252\")", "windows-1252"),
          Map.entry("Target.size", "--size"),
          Map.entry("Divvy.Builder.spillFolder", "--tmp-dir"));

  private static final Pattern REGULAR =
      Pattern.compile("\\b(?:ReadOptions|TableWriter|InPlace)\\.(\\w+)(?:\\(([^)]*)\\))?");

  private Flags() {}

  static String in(String message) {
    String text = message;
    for (Map.Entry<String, String> option : IRREGULAR) {
      text = text.replace(option.getKey(), option.getValue());
    }
    return REGULAR
        .matcher(text)
        .replaceAll(
            option ->
                Matcher.quoteReplacement(
                    "--"
                        + option.group(1).replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT)
                        + (option.group(2) == null ? "" : " " + option.group(2))));
  }
}
