package dev.divvy.table.internal.write;

import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** How rows were divided among files, and why. */
public record Choice(Strategy strategy, String reason) {
  /** That of a write which leaves the files as they are. */
  static final Choice UNCHANGED = new Choice(Strategy.KEEP, "no file needs rewriting");

  static Choice of(Layout layout) {
    return new Choice(layout.strategy(), layout.reason());
  }

  /** Several folders' as one, which names the costliest. */
  static Choice of(List<Choice> folders) {
    if (folders.size() < 2) {
      return folders.isEmpty() ? UNCHANGED : folders.get(0);
    }
    Choice costliest = Collections.max(folders, Comparator.comparing(Choice::strategy));
    long alike = folders.stream().filter(folder -> folder.strategy == costliest.strategy).count();
    return new Choice(
        costliest.strategy,
        "in "
            + Amounts.number(alike)
            + " of "
            + Amounts.count(folders.size(), "folder")
            + "; in the first, "
            + costliest.reason);
  }
}
