package dev.divvy.internal.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaks each disk operation of each kind of commit, and of recovery, in turn. */
@ParameterizedClass
@EnumSource(WatchedDisk.Kind.class)
@EnabledOnOs(OS.LINUX)
class FaultInjectionSlowIT {
  @Parameter WatchedDisk.Kind kind;
  @TempDir Path root;
  private int scratches;

  @SuppressWarnings("ImmutableEnumChecker") // The maps all come from Map.of.
  enum Commit {
    NEW_FOLDER("out", "out", Map.of(), Map.of("k=1/p.csv", "1", "k=2/p.csv", "2"), Map.of()),
    NEW_FILE("out.csv", "", Map.of(), Map.of("out.csv", "12"), Map.of()),
    OVERWRITE_FILE("out.csv", "", Map.of("out.csv", "0"), Map.of("out.csv", "12"), Map.of()),
    OVERWRITE(
        "out",
        "out",
        Map.of("p0.csv", "1", "p1.csv", "2", "_SUCCESS", ""),
        Map.of("p0.csv", "34", "_SUCCESS", ""),
        Map.of()),
    PARTITIONS(
        "out",
        "out",
        Map.of("k=1/p.csv", "1", "k=2/p.csv", "2"),
        Map.of("k=1/p.csv", "4", "k=4/p.csv", "5"),
        Map.of("out/k=3/p.csv", "3")),
    IN_PLACE(
        "out",
        "out",
        Map.of("a.csv", "1", ".a.csv.crc", "sum", "b.csv", "23"),
        Map.of("c.csv", "12", "d.csv", "3"),
        Map.of("out/README", "text", "out/good.csv", "4", "out/sub/a.csv", "5")),
    IN_PLACE_BELOW(
        "out",
        "out/k=1",
        Map.of("a.csv", "1", "b.csv", "2"),
        Map.of("c.csv", "12"),
        Map.of("out/k=1/good.csv", "3", "out/k=2/a.csv", "4"));

    private final String output;
    private final String folder;
    private final Map<String, String> old;
    private final Map<String, String> fresh;
    private final Map<String, String> others;

    Commit(
        String output,
        String folder,
        Map<String, String> old,
        Map<String, String> fresh,
        Map<String, String> others) {
      this.output = output;
      this.folder = folder;
      this.old = old;
      this.fresh = fresh;
      this.others = others;
    }

    Map<String, String> before() {
      return withOthers(old);
    }

    Map<String, String> after() {
      return withOthers(fresh);
    }

    /** What is left to see while the folder is away. */
    Map<String, String> meanwhile() {
      Map<String, String> files = new HashMap<>(others);
      files.keySet().removeIf(path -> path.startsWith(folder + "/"));
      return files;
    }

    private Map<String, String> withOthers(Map<String, String> files) {
      Map<String, String> all = new TreeMap<>(others);
      files.forEach((path, text) -> all.put(Listing.join(folder, path), text));
      return all;
    }

    void run(Scratch scratch, Disk disk) {
      try (Staging staging = scratch.open(output, disk)) {
        if (folder.isEmpty()) {
          staging.commitFile(Scratch.stage(staging, fresh.get(output)));
        } else if (old.isEmpty()) {
          staging.commitFolder(Scratch.stage(staging, fresh));
        } else {
          scratch.swap(staging, folder, old.keySet().stream().sorted().toList(), fresh);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFailureLeavesTheOldDataOrTheNewAndNothingStaged(Commit commit) throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepare(commit);
      Fault fault = failure(at);
      if (!fault.strikes(disk -> commit.run(scratch, disk))) {
        assertThat(scratch.files()).isEqualTo(commit.after());
        return;
      }
      assertThat(visible(scratch)).as("%s", fault).isIn(commit.before(), commit.after());
      if (!fault.message.startsWith("cannot clear")) {
        assertThat(workspace(commit, scratch)).as("%s", fault).doesNotExist();
      }
      assertNextRunMends(commit, scratch, fault);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCrashIsMendedByTheNextRun(Commit commit) throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepare(commit);
      Fault fault = crash(at);
      if (!fault.strikes(disk -> commit.run(scratch, disk))) {
        assertThat(at).isGreaterThan(6);
        return;
      }
      assertNextRunMends(commit, scratch, fault);
    }
  }

  /** The first crash comes right after the folder has left, and right before it would return. */
  @ParameterizedTest
  @EnumSource(names = {"PARTITIONS", "IN_PLACE_BELOW"})
  void recoveryMayItselfFailOrCrash(Commit commit) throws IOException {
    for (int first : List.of(away(commit) + 1, back(commit))) {
      boolean struck = true;
      for (int at = 0; struck; at++) {
        for (Fault fault : List.of(failure(at), crash(at))) {
          Scratch scratch = prepare(commit);
          assertThat(crash(first).strikes(disk -> commit.run(scratch, disk))).isTrue();
          assertThat(Files.exists(scratch.path(commit.folder))).isEqualTo(hasStandIn());
          struck = fault.strikes(disk -> scratch.recover(commit.output, disk));
          assertNextRunMends(commit, scratch, fault);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OVERWRITE", "PARTITIONS", "IN_PLACE"})
  void undoingMayCrash(Commit commit) throws IOException {
    int back = back(commit);
    for (int at = back + 1; ; at++) {
      Scratch scratch = prepare(commit);
      Fault fault = new Fault(kind, back, at);
      assertThat(fault.strikes(disk -> commit.run(scratch, disk))).isTrue();
      assertNextRunMends(commit, scratch, fault);
      if (fault.operations.size() <= at) {
        return;
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void filesAreSyncedBeforeAnyRenameAndTheirFolderAfterTheLast(Commit commit) throws IOException {
    List<String> operations = operationsOf(commit);
    List<String> kinds = operations.stream().map(text -> text.split(" ", -1)[0]).toList();

    assertThat(operations.subList(0, kinds.indexOf("rename")))
        .filteredOn(operation -> operation.matches("sync .*\\.staged"))
        .doesNotHaveDuplicates()
        .hasSize(commit.fresh.size());
    assertThat(kinds.get(kinds.lastIndexOf("rename") + 1)).isEqualTo("sync");
  }

  /** The first three share a batch. The last lies inside the first, and so waits for the next. */
  private static final List<String> BATCH = List.of("out/k=1", "out/k=2", "out/k=3", "out/k=1/j=1");

  /** Its swap is undone in the middle of the batch, since a file is open for writing. */
  private static final String BUSY = "out/k=2";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachFolderOfABatchIsOldOrNewAfterAFault(boolean crashes) throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepareBatch();
      Fault fault = crashes ? crash(at) : failure(at);
      OutputStream writer = holdOpen(scratch);
      try (writer) {
        if (!fault.strikes(disk -> assertThat(scratch.merge(disk, BATCH)).containsOnlyKeys(BUSY))) {
          assertThat(mergedFolders(scratch, fault))
              .containsExactly("out/k=1", "out/k=3", "out/k=1/j=1");
          assertThat(at).isGreaterThan(100);
          return;
        } else if (!crashes && !fault.message.startsWith("cannot clear")) {
          assertThat(scratch.path(".out.divvy")).as("%s", fault).doesNotExist();
        }
        assertNextRunMendsBatch(scratch, fault);
      }
    }
  }

  /** The first crash comes when only some of the folders have left, or have returned. */
  @Test
  void recoveryOfABatchMayItselfFailOrCrash() throws IOException {
    List<String> operations = operationsOfBatch();
    for (int first :
        hasStandIn()
            ? List.of(operations.indexOf("exchange k=3"), operations.lastIndexOf("exchange k=3"))
            : List.of(operations.lastIndexOf("rename k=3"))) {
      boolean struck = true;
      for (int at = 0; struck; at++) {
        for (Fault fault : List.of(failure(at), crash(at))) {
          Scratch scratch = prepareBatch();
          OutputStream writer = holdOpen(scratch);
          try (writer) {
            assertThat(crash(first).strikes(disk -> scratch.merge(disk, BATCH))).isTrue();
            struck = fault.strikes(disk -> scratch.recover("out", disk));
            assertNextRunMendsBatch(scratch, fault);
          }
        }
      }
    }
  }

  @Test
  void undoingABatchMayCrash() throws IOException {
    int back = operationsOfBatch().lastIndexOf(hasStandIn() ? "exchange k=2" : "rename k=3");
    for (int at = back + 1; ; at++) {
      Scratch scratch = prepareBatch();
      Fault fault = new Fault(kind, back, at);
      OutputStream writer = holdOpen(scratch);
      try (writer) {
        assertThat(fault.strikes(disk -> scratch.merge(disk, BATCH))).isTrue();
        assertNextRunMendsBatch(scratch, fault);
      }
      if (fault.operations.size() <= at) {
        return;
      }
    }
  }

  private Scratch prepareBatch() throws IOException {
    Scratch scratch = new Scratch(Files.createDirectory(root.resolve("run" + scratches++)));
    scratch.writeUnmerged(BATCH);
    return scratch;
  }

  private static OutputStream holdOpen(Scratch scratch) throws IOException {
    return Files.newOutputStream(scratch.path(BUSY + "/b.csv"), StandardOpenOption.APPEND);
  }

  private List<String> operationsOfBatch() throws IOException {
    Scratch scratch = prepareBatch();
    Fault none = failure(Integer.MAX_VALUE);
    OutputStream writer = holdOpen(scratch);
    try (writer) {
      scratch.merge(new WatchedDisk(kind, none), BATCH);
    }
    return none.operations;
  }

  private void assertNextRunMendsBatch(Scratch scratch, Fault fault) throws IOException {
    List<String> seen = mergedFolders(scratch, fault);
    // Without stand-ins, folders go one at a time, and readers are told of the one that is away.
    long absent = BATCH.stream().limit(3).filter(name -> !Files.exists(scratch.path(name))).count();
    assertThat(absent).as("%s", fault).isLessThanOrEqualTo(hasStandIn() ? 0 : 1);
    List<String> dataset = List.of(scratch.path("out").toString());
    if (BATCH.stream().allMatch(name -> Files.exists(scratch.path(name)))) {
      assertThat(Listing.of(dataset).files()).as("%s", fault).hasSize(8 - seen.size());
    } else {
      assertThatThrownBy(() -> Listing.of(dataset)).hasMessageContaining("unfinished swap");
    }

    scratch.recover("out", sound());
    List<String> merged = mergedFolders(scratch, fault);
    assertThat(merged).as("%s", fault).doesNotContain(BUSY);
    assertThat(seen).as("%s", fault).allMatch(name -> name.equals(BUSY) || merged.contains(name));
    assertThat(scratch.files()).as("%s", fault).hasSize(8 - merged.size());
    assertThat(scratch.path(".out.divvy")).as("%s", fault).doesNotExist();
  }

  /** Asserts that no folder is half changed. */
  private static List<String> mergedFolders(Scratch scratch, Fault fault) throws IOException {
    List<String> merged = new ArrayList<>();
    for (String folder : BATCH) {
      if (Files.exists(scratch.path(folder)) && !scratch.filesIn(folder).equals(Scratch.UNMERGED)) {
        assertThat(scratch.filesIn(folder)).as("%s", fault).isEqualTo(Scratch.MERGED);
        merged.add(folder);
      }
    }
    return merged;
  }

  private Fault failure(int at) {
    return new Fault(kind, at, Integer.MAX_VALUE);
  }

  private Fault crash(int at) {
    return new Fault(kind, at, at);
  }

  private boolean hasStandIn() {
    return kind == WatchedDisk.Kind.WITH_EXCHANGE;
  }

  private Disk sound() {
    return new WatchedDisk(kind, (operation, path) -> {});
  }

  /** The operation that takes the folder away. */
  private int away(Commit commit) throws IOException {
    List<String> operations = operationsOf(commit);
    return hasStandIn()
        ? operations.indexOf("exchange " + Path.of(commit.folder).getFileName())
        : operations.lastIndexOf("rename withdrawn") + 2;
  }

  private List<String> operationsOf(Commit commit) throws IOException {
    Fault none = failure(Integer.MAX_VALUE);
    commit.run(prepare(commit), new WatchedDisk(kind, none));
    return none.operations;
  }

  /** The operation that puts the folder back. */
  private int back(Commit commit) throws IOException {
    return operationsOf(commit)
        .lastIndexOf(
            (hasStandIn() ? "exchange " : "rename ") + Path.of(commit.folder).getFileName());
  }

  private Scratch prepare(Commit commit) throws IOException {
    Scratch scratch = new Scratch(Files.createDirectory(root.resolve("run" + scratches++)));
    scratch.write(commit.before());
    return scratch;
  }

  private void assertNextRunMends(Commit commit, Scratch scratch, Fault fault) throws IOException {
    Map<String, String> seen = visible(scratch);
    boolean isAway = !commit.old.isEmpty() && !Files.exists(scratch.path(commit.folder));
    assertThat(seen)
        .as("%s", fault)
        .isIn(
            isAway && !hasStandIn()
                ? List.of(commit.meanwhile())
                : List.of(commit.before(), commit.after()));

    scratch.recover(commit.output, sound());
    assertThat(scratch.files()).as("%s", fault).isEqualTo(isAway ? commit.after() : seen);
    assertThat(workspace(commit, scratch)).as("%s", fault).doesNotExist();
    if (!scratch.files().equals(commit.after())) {
      commit.run(scratch, sound());
      assertThat(scratch.files()).as("%s", fault).isEqualTo(commit.after());
    }
  }

  private static Path workspace(Commit commit, Scratch scratch) {
    return scratch.path("." + commit.output + ".divvy");
  }

  private static Map<String, String> visible(Scratch scratch) throws IOException {
    Map<String, String> files = scratch.files();
    files.keySet().removeIf(path -> path.startsWith("."));
    return files;
  }
}
