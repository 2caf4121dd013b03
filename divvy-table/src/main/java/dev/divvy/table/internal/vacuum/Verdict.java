package dev.divvy.table.internal.vacuum;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.spi.History;
import java.net.URLDecoder;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides which files of a table's folder are dead. The first rule that applies decides:
 *
 * <ol>
 *   <li>A file stays if a kept version may need it, or a link leads to it.
 *   <li>A file of an expired version is dead, unless it has changed since the cutoff.
 *   <li>Any other file stays if something suggests that it is not this table's.
 *   <li>It also stays while it is young, since its writer may still commit it.
 * </ol>
 */
final class Verdict {
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

  final List<FileStatus> dead = new ArrayList<>();
  final List<FileStatus> foreign = new ArrayList<>();
  final List<FileStatus> young = new ArrayList<>();

  /** Takes times in milliseconds since the epoch. */
  Verdict(FileTree tree, History.Expiry expiry, long cutoff, long now) {
    // A needed file that is not found may be there in another spelling, as after a move.
    Set<String> missingNames = new HashSet<>();
    Set<Location> reached = new HashSet<>();
    for (Location needed : expiry.needed()) {
      if (!tree.files.containsKey(needed)) {
        missingNames.add(folded(needed.name()));
        tree.targetOf(needed).ifPresent(reached::add);
      }
    }
    long graceCutoff = Math.min(cutoff, now - History.GRACE.toMillis());
    for (FileStatus file : tree.files.values()) {
      Location path = file.location();
      if (expiry.needed().contains(path)
          || reached.contains(path)
          || tree.isLinked(path)
          || (!missingNames.isEmpty() && missingNames.contains(folded(path.name())))) {
        continue;
      }
      if (stageOf(path, expiry) >= 0) {
        (file.modifiedMillis() <= cutoff ? dead : young).add(file);
      } else if (expiry.sharing() != null
          || tree.isInDataset(path)
          || !expiry.isOwnPath().test(path.below(tree.root))) {
        foreign.add(file);
      } else {
        (file.modifiedMillis() <= graceCutoff ? dead : young).add(file);
      }
    }
  }

  /** The first set of retired files that has a file, or else -1. */
  static int stageOf(Location file, History.Expiry expiry) {
    for (int stage = 0; stage < expiry.retired().size(); stage++) {
      if (expiry.retired().get(stage).contains(file)) {
        return stage;
      }
    }
    return -1;
  }

  /** What a name has in common with itself in another case, Unicode form or percent-encoding. */
  private static String folded(String name) {
    String plain = name;
    while (plain.indexOf('%') >= 0 && ESCAPES.matcher(plain).find()) {
      plain =
          ESCAPES
              .matcher(plain)
              .replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), UTF_8)));
    }
    String parts = Normalizer.normalize(plain, Normalizer.Form.NFKD);
    StringBuilder folded = new StringBuilder();
    for (int i = 0; i < parts.length(); i++) {
      if (Character.isLetterOrDigit(parts.charAt(i))) {
        folded.append(Character.toLowerCase(parts.charAt(i)));
      }
    }
    return folded.toString();
  }

  long deadBytes() {
    return dead.stream().mapToLong(FileStatus::size).sum();
  }
}
