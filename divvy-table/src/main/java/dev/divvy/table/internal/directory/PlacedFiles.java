package dev.divvy.table.internal.directory;

import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The new files of a transaction on a folder, with the paths that they get below it. */
final class PlacedFiles {
  private final Map<String, NewFile> byPath = new LinkedHashMap<>();

  /** How many of them each place has. */
  private final Map<Placement, Integer> counts = new HashMap<>();

  /** Gives the path of a place's file by its number there. */
  interface Naming {
    String pathOf(Placement place, int index, NewFile file);
  }

  /** The path of a place's file, with the id of its run before its number. */
  static String pathOf(Placement place, String run, int index) {
    String name = place.name().replace(Placement.NUMBER, run + "-" + Placement.NUMBER);
    return new Placement(place.share(), place.partition(), name).path(index);
  }

  /** Returns the paths of a change's files, and refuses two that would have the same. */
  List<String> add(Transaction.Change change, Naming naming) {
    List<String> paths = new ArrayList<>();
    change
        .added()
        .forEach(
            (place, parts) -> {
              for (NewFile part : parts) {
                int index = counts.merge(place, 1, Integer::sum) - 1;
                String path = naming.pathOf(place, index, part);
                if (byPath.put(path, part) != null) {
                  throw place.clash(index);
                }
                paths.add(path);
              }
            });
    return paths;
  }

  /** A copy, in the order of the rows. */
  Map<String, NewFile> byPath() {
    return new LinkedHashMap<>(byPath);
  }

  Set<Placement> places() {
    return counts.keySet();
  }

  void clear() {
    byPath.clear();
    counts.clear();
  }
}
