package dev.divvy.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaks each disk operation of an append, and of its recovery, in turn. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
@EnabledOnOs(OS.LINUX)
class AppendFaultTest {
  private static final Map<String, String> FIRST = Map.of("k=1/a.csv", "1");
  private static final Map<String, String> SECOND =
      Map.of("k=1/b.csv", "2", "k=2/j=1/b.csv", "3", "k=3/b.csv", "4");
  private static final int NEVER = Integer.MAX_VALUE;

  @Parameter boolean isNew;
  @TempDir Path root;
  private int scratches;

  private static void append(Scratch scratch, Disk disk, Map<String, String> files, String batch) {
    try (Staging staging = scratch.open("out", disk)) {
      AppendLog log = staging.openLog();
      Map<String, String> ids = new LinkedHashMap<>(Scratch.stage(staging, files));
      String record = log.recordPrefix() + batch;
      ids.put(AppendLog.FOLDER + "/" + record, Scratch.stage(staging, batch));
      assertThat(
              log.commit(
                  new AppendLog.Addition(ids, List.of(record), Map.of("_SUCCESS", ""), List.of())))
          .isTrue();
    }
  }

  private Scratch prepare() throws IOException {
    Scratch scratch = new Scratch(Files.createDirectory(root.resolve("run" + scratches++)));
    if (!isNew) {
      append(scratch, WatchedDisk.sound(), FIRST, "first");
    }
    return scratch;
  }

  private Map<String, String> before() {
    return isNew ? Map.of() : FIRST;
  }

  private Map<String, String> after() {
    Map<String, String> all = new TreeMap<>(before());
    all.putAll(SECOND);
    return all;
  }

  private static Map<String, String> rows(Scratch scratch, String name) throws IOException {
    Map<String, String> files =
        Files.exists(scratch.path(name))
            ? new Scratch(scratch.path(name)).files()
            : new TreeMap<>();
    files.keySet().removeIf(Names::isHidden);
    return files;
  }

  private static String second(Fault fault, Scratch scratch) {
    return fault.strikes(disk -> append(scratch, disk, SECOND, "second")) ? fault.message : null;
  }

  private static Fault fault(int failsAt, int crashesAt) {
    return new Fault(WatchedDisk.Kind.WITH_EXCHANGE, failsAt, crashesAt);
  }

  /**
   * The dataset is moved away from its workspace first. The record must then agree with the rows.
   */
  private void assertNextRunMends(Scratch scratch, Fault fault) throws IOException {
    assertThat(after()).as("%s", fault).containsAllEntriesOf(rows(scratch, "out"));
    assertThat(rows(scratch, "out")).as("%s", fault).containsAllEntriesOf(before());
    if (Files.exists(scratch.path("out"))) {
      Files.move(scratch.path("out"), scratch.path("moved"));
    }
    List<String> loaded = new ArrayList<>();
    try (Staging staging = scratch.open("moved", WatchedDisk.sound())) {
      for (Location file : staging.openLog().record()) {
        loaded.add(file.readText());
      }
    }
    boolean isLoaded = loaded.equals(List.of("second"));
    assertThat(rows(scratch, "moved")).as("%s", fault).isEqualTo(isLoaded ? after() : before());
    assertThat(isLoaded || loaded.equals(isNew ? List.of() : List.of("first")))
        .as("%s", fault)
        .isTrue();
    assertThat(scratch.files().keySet())
        .as("%s", fault)
        .noneMatch(path -> path.startsWith("moved") && path.endsWith(".staged"));
  }

  @Test
  void aFailureAddsNothingUnlessItSaysSo() throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepare();
      Fault fault = fault(at, NEVER);
      String message = second(fault, scratch);
      boolean isAdded =
          message == null
              || message.startsWith("the rows were added")
              || message.startsWith("cannot clear");
      assertThat(rows(scratch, "out")).as("%s", fault).isEqualTo(isAdded ? after() : before());
      assertNextRunMends(scratch, fault);
      assertThat(rows(scratch, "moved")).as("%s", fault).isEqualTo(isAdded ? after() : before());
      if (message == null) {
        assertThat(at).isGreaterThan(30);
        return;
      }
    }
  }

  @Test
  void aCrashIsFinishedByTheNextRun() throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepare();
      Fault fault = fault(at, at);
      if (second(fault, scratch) == null) {
        return;
      }
      boolean hasShown = rows(scratch, "out").size() > before().size();
      assertNextRunMends(scratch, fault);
      assertThat(!hasShown || rows(scratch, "moved").equals(after())).as("%s", fault).isTrue();
    }
  }

  private List<String> operations() throws IOException {
    Fault none = fault(NEVER, NEVER);
    second(none, prepare());
    return none.operations;
  }

  @Test
  void undoingMayCrash() throws IOException {
    int last = operations().lastIndexOf("rename b.csv");
    for (int at = last + 1; ; at++) {
      Scratch scratch = prepare();
      Fault fault = fault(last, at);
      assertThat(second(fault, scratch)).isNotNull();
      assertNextRunMends(scratch, fault);
      if (fault.operations.size() <= at) {
        return;
      }
    }
  }

  @Test
  void recoveryMayItselfFailOrCrash() throws IOException {
    int last = operations().lastIndexOf("rename b.csv");
    boolean struck = true;
    for (int at = 0; struck; at++) {
      for (Fault fault : List.of(fault(at, NEVER), fault(at, at))) {
        Scratch scratch = prepare();
        assertThat(second(fault(last, last), scratch)).isNotNull();
        struck = fault.strikes(disk -> scratch.recover("out", disk));
        assertNextRunMends(scratch, fault);
        assertThat(rows(scratch, "moved")).as("%s", fault).isEqualTo(after());
      }
    }
  }

  @Test
  void aRunOnOnePartitionFinishesTheAppendFirst() throws IOException {
    int last = operations().lastIndexOf("rename b.csv");
    Scratch scratch = prepare();
    second(fault(last, last), scratch);

    scratch.recover("out/k=1", WatchedDisk.sound());

    assertThat(rows(scratch, "out")).isEqualTo(after());
  }

  @Test
  void nothingIsShownBeforeTheCommitIsDurable() throws IOException {
    List<String> operations = operations();
    int commit = operations.indexOf("rename 00000000000" + (isNew ? 1 : 3));

    assertThat(operations.subList(0, commit))
        .filteredOn(operation -> operation.matches("sync .*\\.staged"))
        .hasSize(SECOND.size() + 1);
    assertThat(operations.subList(0, commit)).contains("sync _divvy_log", "sync out", "sync draft");
    assertThat(operations.get(commit + 1)).isEqualTo("sync _divvy_log");
    assertThat(operations.indexOf("rename b.csv")).isGreaterThan(commit + 1);
  }
}
