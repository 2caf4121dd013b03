package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Two engines, one with room and one without. From this package, only the public API is seen. */
abstract class LibraryTest {
  @TempDir Path spillFolder;

  Divvy divvy;

  /** It spills every block that it holds, and every table of more than a few hundred keys. */
  Divvy cramped;

  @BeforeEach
  void openEngines() {
    divvy = Divvy.builder().threads(2).spillFolder(spillFolder).build();
    cramped = Divvy.builder().threads(2).memoryBudget(1).spillFolder(spillFolder).build();
  }

  @AfterEach
  void closeEngines() throws IOException {
    divvy.close();
    cramped.close();
    assertThat(spillFiles()).isEmpty();
  }

  /** A spill file loses its name when it is opened, so it may show only as a descriptor. */
  final List<Path> spillFiles() throws IOException {
    List<Path> found = new ArrayList<>(list(spillFolder));
    Path descriptors = Path.of("/proc/self/fd");
    for (Path descriptor : Files.isDirectory(descriptors) ? list(descriptors) : List.<Path>of()) {
      try {
        Path file = Files.readSymbolicLink(descriptor);
        if (file.startsWith(spillFolder.toRealPath())) {
          found.add(file);
        }
      } catch (NoSuchFileException closedSinceListed) {
        // The listing's own descriptor is always among these.
      }
    }
    return found;
  }

  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  static List<Integer> numbers(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  /** Pairs from words such as {@code a1}. */
  final Keyed<String, Integer> pairs(String words, int partitions) {
    return divvy.parallelizePairs(
        Stream.of(words.split(" "))
            .map(word -> Pair.of(word.substring(0, 1), Integer.valueOf(word.substring(1))))
            .toList(),
        partitions);
  }

  static <T> List<T> append(List<T> list, T more) {
    list.add(more);
    return list;
  }

  static <T> List<T> appendAll(List<T> list, List<T> more) {
    list.addAll(more);
    return list;
  }
}
