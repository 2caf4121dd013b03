package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.option.Append;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.example.toys.WatchedStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Replaces a folder's files in an object store, and disturbs that at each request in turn. The
 * dataset was made by two appends, and has the rows 0 to 3 in two files of each of two folders.
 */
class ObjectReplacementTest extends TableFixture {
  private static final AtomicInteger DATASETS = new AtomicInteger();
  private static final List<Integer> OLD = List.of(0, 1, 2, 3);

  /** The engine of all but the run that is disturbed. */
  @AutoClose final Divvy other = Divvy.builder().threads(1).build();

  private String key;

  enum Replacement {
    IN_PLACE(OLD),
    ALL(List.of(10, 12)),
    PARTITIONS(List.of(1, 3, 10, 12));

    @SuppressWarnings("ImmutableEnumChecker") // The lists cannot be changed.
    final List<Integer> rows;

    Replacement(List<Integer> rows) {
      this.rows = rows;
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  private interface Check {
    void run(RuntimeException failure) throws IOException;
  }

  @AfterEach
  void stopWatching() {
    WatchedStore.watch(null);
  }

  private String name(String host) {
    return "watched://" + host + "/" + key;
  }

  private void deliver(int... numbers) {
    WatchedStore.put(
        key + "-in/" + numbers[0] + ".csv",
        IntStream.of(numbers)
            .mapToObj(n -> n + "," + n % 2 + "\n")
            .collect(Collectors.joining("", "n,k\n", "")));
  }

  private WriteResult load(Divvy engine, String host) {
    return Table.readLazily(engine, List.of(name("other") + "-in"), ReadOptions.defaults())
        .write()
        .partitionBy("k")
        .append()
        .save(name(host));
  }

  private void makeDataset() {
    key = "lake" + DATASETS.incrementAndGet() + "/events";
    deliver(0, 1);
    load(other, "other");
    deliver(2, 3);
    load(other, "other");
    WatchedStore.put(key + "-new.csv", "n,k\n10,0\n12,0\n");
  }

  private WriteResult replace(Replacement how, Divvy engine, String host) {
    return how == Replacement.IN_PLACE
        ? compact(engine, name(host))
        : Table.read(engine, name("other") + "-new.csv")
            .write()
            .partitionBy("k")
            .overwrite(Overwrite.valueOf(how.name()))
            .nonAtomic(true)
            .save(name(host));
  }

  private static WriteResult compact(Divvy engine, String folder) {
    return InPlace.of(engine, folder).minAge(Duration.ZERO).nonAtomic(true).rebalance();
  }

  private List<Integer> rowsOf(Divvy engine, String input) {
    return Table.read(engine, input).rows().collect().stream()
        .map(row -> Integer.valueOf(row.getString("n")))
        .sorted()
        .toList();
  }

  private List<Integer> seenByDivvy() {
    return rowsOf(other, name("other"));
  }

  private Map<String, String> dataFiles() {
    Map<String, String> files = WatchedStore.objectsIn(key);
    files.keySet().removeIf(path -> !path.endsWith(".csv"));
    return files;
  }

  private List<Integer> seenByOthers() {
    return dataFiles().values().stream()
        .flatMap(text -> text.lines().skip(1))
        .map(Integer::valueOf)
        .sorted()
        .toList();
  }

  /** Lets the next run find nothing to do but what another has left. */
  private WriteResult finish() {
    return InPlace.of(other, name("other"))
        .minAge(Duration.ofDays(365 * 200))
        .nonAtomic(true)
        .rebalance();
  }

  /**
   * Runs on a new dataset for each request of a run, with a watcher that is given its number.
   *
   * @param onlyChanges whether requests that only read are passed over
   */
  private void atEachRequest(
      boolean onlyChanges,
      Step run,
      Function<IntSupplier, WatchedStore.Watcher> watchers,
      Check check)
      throws IOException {
    for (int target = 1; ; target++) {
      makeDataset();
      AtomicInteger left = new AtomicInteger(target);
      WatchedStore.Watcher watcher = watchers.apply(left::get);
      Object lock = new Object();
      WatchedStore.watch(
          new WatchedStore.Watcher() {
            @Override
            public void before(boolean isChange) throws IOException {
              synchronized (lock) {
                if (isChange || !onlyChanges || left.get() <= 0) {
                  left.decrementAndGet();
                }
                watcher.before(isChange);
              }
            }

            @Override
            public void after() throws IOException {
              watcher.after();
            }
          });
      RuntimeException failure = null;
      try {
        run.run();
      } catch (BadInputException | UncheckedIOException e) {
        failure = e;
      }
      WatchedStore.watch(null);
      if (left.get() > 0) {
        assertThat(failure).isNull();
        assertThat(target).isGreaterThan(6);
        return;
      }
      check.run(failure);
    }
  }

  private static WatchedStore.Watcher killing(IntSupplier left) {
    return isChange -> {
      if (left.getAsInt() <= 0) {
        throw new IOException("killed");
      }
    };
  }

  private static Function<IntSupplier, WatchedStore.Watcher> first(Step rival) {
    return left ->
        isChange -> {
          if (left.getAsInt() == 0) {
            rival.run();
          }
        };
  }

  @ParameterizedTest
  @EnumSource
  void aKilledRunShowsOneSetOfRowsAndIsFinishedByTheNext(Replacement how) throws IOException {
    Set<List<Integer>> outcomes = new HashSet<>();
    atEachRequest(
        true,
        () -> replace(how, divvy, "run"),
        ObjectReplacementTest::killing,
        failure -> {
          List<Integer> seen = seenByDivvy();
          assertThat(seen).isIn(OLD, how.rows);
          assertThat(rowsOf(other, name("other") + "/*/*.csv")).isEqualTo(seen);
          assertThat(rowsOf(other, name("other") + "/k=0"))
              .isEqualTo(seen.stream().filter(n -> n % 2 == 0).toList());
          assertThat(seenByOthers()).containsAll(seen);

          finish();

          assertThat(seenByOthers()).isIn(seen, how.rows).isEqualTo(seenByDivvy());
          outcomes.add(seenByOthers());
          // The record of loaded files goes only together with all their rows.
          boolean isCleared = how == Replacement.ALL && !seenByOthers().equals(OLD);
          assertThat(load(other, "other").loadedBefore()).isEqualTo(isCleared ? 0 : 2);
        });
    assertThat(outcomes).contains(OLD, how.rows);
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_PLACE", "ALL"})
  void aKilledRunWhoseUploadsHaveExpiredLosesNothing(Replacement how) throws IOException {
    atEachRequest(
        true,
        () -> replace(how, divvy, "run"),
        ObjectReplacementTest::killing,
        failure -> {
          WatchedStore.expireUploads();
          finish();
          assertThat(seenByOthers()).isIn(OLD, how.rows);
        });
  }

  @ParameterizedTest
  @CsvSource({"IN_PLACE, true", "IN_PLACE, false", "ALL, true", "ALL, false"})
  void aRunSaysWhatOneFailureHasLeft(Replacement how, boolean losesAnswer) throws IOException {
    atEachRequest(
        true,
        () -> replace(how, divvy, "run"),
        left ->
            new WatchedStore.Watcher() {
              private final ThreadLocal<Boolean> isDue = ThreadLocal.withInitial(() -> false);

              @Override
              public void before(boolean isChange) throws IOException {
                isDue.set(left.getAsInt() == 0);
                if (!losesAnswer) {
                  after();
                }
              }

              @Override
              public void after() throws IOException {
                if (isDue.get()) {
                  throw new IOException("failed");
                }
              }
            },
        failure -> {
          String message = failure == null ? "" : failure.getMessage();
          boolean isMade =
              !message.startsWith("cannot write") && !(failure instanceof PartialFailureException);
          assertThat(seenByDivvy()).as(message).isEqualTo(isMade ? how.rows : OLD);
          finish();
          assertThat(seenByOthers()).as(message).isEqualTo(isMade ? how.rows : OLD);
        });
  }

  @Test
  void aCompactionKeepsWhatIsAppendedMeanwhile() throws IOException {
    atEachRequest(
        false,
        () -> compact(divvy, name("run")),
        first(
            () -> {
              deliver(4, 5);
              load(other, "other");
            }),
        failure -> {
          assertThat(failure).isNull();
          assertThat(load(other, "other").loadedBefore()).isEqualTo(3);
          assertThat(seenByOthers()).containsExactly(0, 1, 2, 3, 4, 5);
        });
  }

  @Test
  void anAppendAddsItsRowsOnceThoughARivalCompactsThem() throws IOException {
    atEachRequest(
        false,
        () -> table("more.csv", "n,k\n4,0\n5,1\n").write().append(Append.ALL).save(name("run")),
        first(() -> compact(other, name("other"))),
        failure -> {
          assertThat(failure).isNull();
          assertThat(seenByOthers()).containsExactly(0, 1, 2, 3, 4, 5);
        });
  }

  @Test
  void twoCompactionsOfOneFolderDoubleNoRow() throws IOException {
    atEachRequest(
        false,
        () -> compact(divvy, name("run")),
        first(() -> compact(other, name("other") + "/k=0")),
        failure -> assertThat(seenByOthers()).isEqualTo(OLD));
  }

  @Test
  void anOverwriteComesWhollyBeforeAnAppendOrNotAtAll() throws IOException {
    atEachRequest(
        false,
        () -> replace(Replacement.ALL, divvy, "run"),
        first(
            () -> {
              deliver(4, 5);
              load(other, "other");
            }),
        failure -> {
          load(other, "other");
          assertThat(seenByOthers())
              .isEqualTo(
                  failure == null ? List.of(0, 1, 2, 3, 4, 5, 10, 12) : List.of(0, 1, 2, 3, 4, 5));
        });
  }

  @Test
  void aReaderBesideAReplacementFindsOneSetOfRowsOrFails() throws IOException {
    AtomicInteger answers = new AtomicInteger();
    atEachRequest(
        false,
        () -> assertThat(rowsOf(divvy, name("run"))).isIn(OLD, Replacement.ALL.rows),
        first(() -> replace(Replacement.ALL, other, "other")),
        failure -> {
          if (failure == null) {
            answers.incrementAndGet();
          } else {
            assertThat(failure).hasMessageContaining("changed while it was being read");
          }
        });
    assertThat(answers).hasValueGreaterThan(5);
  }

  @Test
  void anOldFileThatAnotherProgramChangesIsNotDeleted() throws IOException {
    Set<String> endings = new HashSet<>();
    List<WriteResult> results = new ArrayList<>();
    List<String> old = new ArrayList<>();
    atEachRequest(
        true,
        () -> {
          results.clear();
          old.add(0, dataFiles().keySet().iterator().next());
          results.add(compact(divvy, name("run")));
        },
        first(() -> WatchedStore.put(key + "/" + old.get(0), "n\n0\n98\n")),
        failure -> {
          assertThat(seenByOthers()).containsAll(OLD).contains(98).isEqualTo(seenByDivvy());
          if (failure != null) {
            assertThat(seenByOthers()).containsExactly(0, 1, 2, 3, 98);
            endings.add("undone");
          } else if (hasKept(results.get(0))) {
            endings.add("kept");
          }
        });
    assertThat(endings).containsExactlyInAnyOrder("undone", "kept");
  }

  private static boolean hasKept(WriteResult result) {
    return result.input().findings().stream()
        .anyMatch(found -> found.kind() == Finding.Kind.OLD_FILE_KEPT);
  }

  @Test
  void theOldFilesStayIfSomeoneDeletesTheNewOnesOfAKilledRun() throws IOException {
    Set<String> old = new HashSet<>();
    AtomicInteger reported = new AtomicInteger();
    atEachRequest(
        true,
        () -> {
          old.addAll(dataFiles().keySet());
          compact(divvy, name("run"));
        },
        ObjectReplacementTest::killing,
        failure -> {
          if (dataFiles().keySet().stream().filter(old::contains).count() == 4) {
            dataFiles().keySet().stream()
                .filter(path -> !old.contains(path))
                .forEach(path -> WatchedStore.put(key + "/" + path, null));
            reported.addAndGet(hasKept(finish()) ? 1 : 0);
            assertThat(seenByOthers()).isEqualTo(OLD);
          }
        });
    assertThat(reported).hasPositiveValue();
  }

  @Test
  void aFolderThatIsDeletedAfterAKillDoesNotKeepTheOldFilesOfOthers() throws IOException {
    atEachRequest(
        true,
        () -> compact(divvy, name("run")),
        ObjectReplacementTest::killing,
        failure -> {
          dataFiles().keySet().stream()
              .filter(path -> path.startsWith("k=0"))
              .forEach(path -> WatchedStore.put(key + "/" + path, null));
          finish();
          assertThat(seenByOthers().stream().filter(n -> n % 2 == 1)).containsExactly(1, 3);
        });
  }

  @Test
  void aReaderTypesTheKeysAsTheFilesThatItSeesHaveThem() throws IOException {
    atEachRequest(
        true,
        () ->
            table("swapped.csv", "k,n\n007,10\n")
                .write()
                .partitionBy("k")
                .overwrite(Overwrite.ALL)
                .nonAtomic(true)
                .save(name("run")),
        ObjectReplacementTest::killing,
        failure ->
            assertThat(saved(Table.read(other, name("other")), ".csv"))
                .isIn("n,k\n0,0\n2,0\n1,1\n3,1\n", "k,n\n007,10\n"));
  }

  @Test
  void anOverwriteFinishesAndClearsTheLogsInsideIt() throws IOException {
    makeDataset();
    Table rows = table("rows.csv", "n\n20\n");
    rows.write().append().save(name("other") + "/k=0");

    replace(Replacement.ALL, divvy, "run");

    assertThat(WatchedStore.objectsIn(key).keySet())
        .filteredOn(path -> path.startsWith("k="))
        .hasSize(1);
    assertThat(seenByOthers()).isEqualTo(Replacement.ALL.rows);
  }

  @Test
  void aCompactionDropsFilesWithoutRows() {
    makeDataset();
    WatchedStore.put(key + "/k=2/a.csv", "n\n");
    WatchedStore.put(key + "/k=2/b.csv", "n\n");

    compact(divvy, name("run"));

    assertThat(dataFiles().keySet()).noneMatch(path -> path.endsWith("/b.csv"));
    assertThat(seenByOthers()).isEqualTo(OLD);
  }

  @Test
  void onlyAFolderNeedsLeaveAndNamesOfItsOwn() throws IOException {
    makeDataset();
    Table rows = table("rows.csv", "n,k\n20,0\n");

    assertRefused(() -> rows.write().overwrite().save(name("run")), "nonAtomic");
    assertRefused(() -> InPlace.of(divvy, name("run")).rebalance(), "nonAtomic");
    assertRefused(
        () -> rows.write().overwrite().nonAtomic(true).name("all.csv").save(name("run")), "{n}");
    assertThat(
            rows.write()
                .overwrite(Overwrite.ALL)
                .nonAtomic(true)
                .dryRun(true)
                .save(name("run"))
                .replacedRows())
        .hasValue(4);
    assertThat(seenByOthers()).isEqualTo(OLD);

    assertThat(rows.write().overwrite().save(name("run") + "-new.csv").replacedRows()).hasValue(2);
    assertThat(rowsOf(other, name("other") + "-new.csv")).containsExactly(20);
  }

  @Test
  void aLogOfALaterReleaseIsLeftAlone() {
    makeDataset();
    WatchedStore.put(key + "/_divvy_log/000000000099", "divvy-append 3\nend\n");

    assertRefused(this::seenByDivvy, "later release");
    assertRefused(() -> replace(Replacement.ALL, divvy, "run"), "later release");
    assertThat(seenByOthers()).isEqualTo(OLD);
  }
}
