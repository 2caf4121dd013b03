package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.table.WriteResult;
import dev.divvy.table.internal.spi.Suffix;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine;

/**
 * Turns a remedy into a command that can be pasted: the user's own inputs and options, and a new
 * output.
 */
final class Suggestion {
  /** What belongs to the command that was typed, and not to its data. */
  private static final Set<String> NOT_REPEATED =
      Set.of(
          "--output",
          "--overwrite",
          "--in-place",
          "--min-age",
          "--dry-run",
          "-n",
          "--size",
          "--rows",
          "--tolerance",
          "--by",
          "--as",
          "--out-schema",
          "--work-dir",
          "--fail-on",
          "--json",
          "--report",
          "--quiet",
          "--embedded",
          "--verbose");

  private final CommandLine.Model.CommandSpec typed;
  private final List<String> inputs;

  Suggestion(CommandLine.Model.CommandSpec typed, List<String> inputs) {
    this.typed = typed;
    this.inputs = inputs;
  }

  /** The findings of a write, without those that only a change to a program could mend. */
  static List<Finding> forCommands(WriteResult result) {
    return result.input().findings().stream()
        .filter(found -> found.remedy() == null || !found.remedy().command().isEmpty())
        .toList();
  }

  String of(Remedy remedy) {
    if (remedy.command().isEmpty()) {
      return remedy.inCode();
    }
    List<String> words = new ArrayList<>(List.of("divvy", remedy.command().get(0)));
    inputs.forEach(input -> words.add(input.matches("(?s)-.+") ? "./" + input : input));
    boolean isVacuum = remedy.command().contains("vacuum");
    if (!isVacuum && !remedy.command().contains("--in-place")) {
      words.addAll(List.of("-o", newOutput()));
    }
    words.addAll(remedy.command().subList(1, remedy.command().size()));
    if (remedy.inCode().equals(Remedy.REWRITE.inCode())) {
      typedValues("-n").forEach(count -> words.addAll(List.of("-n", count)));
    }
    for (CommandLine.Model.OptionSpec option : typed.options()) {
      if (isVacuum
          ? option.longestName().equals("--catalog")
          : !NOT_REPEATED.contains(option.longestName())) {
        for (String given : option.originalStringValues()) {
          String value = option.longestName().equals("--rejects") ? newRejects(given) : given;
          words.addAll(
              option.arity().max() > 0
                  ? List.of(option.longestName(), mayHoldPassword(value) ? "JDBC_URL" : value)
                  : List.of(option.longestName()));
        }
      }
    }
    return words.stream().map(Suggestion::quoted).collect(Collectors.joining(" "));
  }

  /** The command that was typed may have written the file, and no run replaces one unasked. */
  private static String newRejects(String typed) {
    String name = typed;
    for (int number = 2; Location.of(name).exists(); number++) {
      name = typed.replaceFirst("(?<=[^/])(\\.[^/]*)?$", "-" + number + "$1");
    }
    return name;
  }

  private static boolean mayHoldPassword(String value) {
    return value.startsWith("jdbc:") && !value.matches("jdbc:sqlite:[^?]*");
  }

  private List<String> typedValues(String name) {
    CommandLine.Model.OptionSpec option = typed.findOption(name);
    return option == null ? List.of() : option.originalStringValues();
  }

  /** A name that is free, and that lies outside every input. */
  private String newOutput() {
    String suffix =
        typedValues("--output").stream()
            .flatMap(name -> Suffix.of(name).stream())
            .map(Suffix::toString)
            .findFirst()
            .orElse("");
    String remoteFolder = inputs.get(0).replaceFirst("(?s)(/[^/]*[*?\\[{=].*|/+)$", "");
    if (remoteFolder.matches("(?s)\\w+://[^/]*/.+")) {
      return remoteFolder + "-balanced" + suffix;
    }

    Path here = Path.of("").toAbsolutePath();
    Path outside = here;
    for (String input : inputs) {
      Path root = new File(input).isDirectory() ? here.resolve(input).normalize() : null;
      if (root != null && outside.startsWith(root)) {

        outside = Objects.requireNonNullElse(root.getParent(), root);
      }
    }
    Path output = outside.resolve("balanced" + suffix);
    for (int number = 2; Files.exists(output, LinkOption.NOFOLLOW_LINKS); number++) {
      output = outside.resolve("balanced-" + number + suffix);
    }
    return here.relativize(output).toString();
  }

  /** A word as a shell must be given it. Control codes take the $'...' of bash, zsh and ksh. */
  private static String quoted(String word) {
    if (word.matches("[\\w@%+:,./-][\\w@%+=:,./-]*")) {
      return word;
    } else if (word.chars().noneMatch(TerminalEscaper::isControl)) {
      return "'" + word.replace("'", "'\\''") + "'";
    }
    StringBuilder escaped = new StringBuilder("$'");
    for (byte b : word.getBytes(UTF_8)) {
      boolean isPlain = b >= ' ' && b < 0x7F && b != '\'' && b != '\\';
      escaped.append(isPlain ? Character.toString(b) : "\\x" + HexFormat.of().toHexDigits(b));
    }
    return escaped + "'";
  }
}
