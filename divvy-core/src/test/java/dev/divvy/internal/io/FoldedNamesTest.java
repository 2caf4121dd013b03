package dev.divvy.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.text.Normalizer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Paths that some file systems take for one are found, whichever rule the file system has. */
class FoldedNamesTest {
  @Test
  void aFolderCountsEvenWhereTheFilesBelowItDiffer() {
    assertThat(
            Names.firstFolded(
                List.of("k=US/d=1/a.csv", "k=us/d=2/a.csv"), String::equalsIgnoreCase))
        .hasValue(List.of("k=US", "k=us"));
  }

  @Test
  void everyPairOfSimilarNamesIsTried() {
    List<String> names = List.of("\u00c9.csv", "\u00e9.csv", "e\u0301.csv");

    assertThat(
            Names.firstFolded(
                names,
                (a, b) ->
                    Normalizer.normalize(a, Normalizer.Form.NFC)
                        .equals(Normalizer.normalize(b, Normalizer.Form.NFC))))
        .hasValue(names.subList(1, 3));
  }

  @Test
  void aDotAtTheEndMayBeDropped() {
    assertThat(
            Names.firstFolded(List.of("k=Inc/a.csv", "k=Inc./b.csv"), (a, b) -> b.equals(a + ".")))
        .hasValue(List.of("k=Inc", "k=Inc."));
  }

  @Test
  void namesThatTheFileSystemTellsApartPass() {
    assertThat(Names.firstFolded(List.of("k=US/a.csv", "k=us/a.csv", "k=US/b.csv"), String::equals))
        .isEmpty();
  }
}
