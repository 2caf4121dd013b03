package dev.divvy.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Target;
import dev.divvy.error.ProgramFailedException;
import dev.divvy.table.option.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real programs take the partitions, and each notes its run in a file. */
class PipeTest extends TableFixture {
  private static final String ROWS = "k,v\na,1\nb,2\na,3\nc,4\n";
  private static final PipeOptions AS_JSON = PipeOptions.defaults().as(Format.JSONL);

  private Table piped(Table rows, String script) {
    return piped(rows, script, PipeOptions.defaults());
  }

  private Table piped(Table rows, String script, PipeOptions options) {
    return rows.pipe(
        List.of("sh", "-c", "cd \"$HERE\"; P=$DIVVY_PARTITION; echo $P >> runs; " + script),
        options.environment("HERE", folder.path("")).workDir(folder.path("work")));
  }

  private Table halves() throws IOException {
    return table("in.csv", ROWS).rebalance(2);
  }

  private List<String> runs() throws IOException {
    return Files.exists(Path.of(folder.path("runs")))
        ? folder.text("runs").lines().sorted().toList()
        : List.of();
  }

  @Test
  void eachProgramGetsWholeRecordsUnderTheHeaderAndMakesOneFile() throws IOException {
    Table rows = table("in.csv", "k;v\r\n\"a\nb\";01\r\nc;\"\"\r\n").rebalance(5);
    WriteResult result = piped(rows, "cat").write().save(folder.path("out"));

    assertThat(Folder.read(result)).containsExactly("k;v\r\n\"a\nb\";01\r\n", "k;v\r\nc;\"\"\r\n");
    assertThat(runs()).containsExactly("0", "1");
    assertThat(result.input().files().files())
        .map(file -> file.path() + " " + file.rows())
        .containsExactly(folder.path("in.csv") + " 2");
    assertThat(result.reason()).startsWith("sh ran on 2 partitions as csv");
  }

  @Test
  void argumentsStayText() throws IOException {
    Table printed = table("in.csv", ROWS).pipe("printf", "word\\n%s\\n", "$HOME *");
    assertThat(saved(printed, ".csv")).isEqualTo("word\n$HOME *\n");
  }

  @Test
  void noProgramRunsTwiceHoweverOftenItsRowsAreRead() throws IOException {
    // The last value proves the guessed type wrong, so the write starts again.
    Table printed =
        piped(halves(), "seq 50000 | sed 's/.*/{\"n\":&}/'; echo '{\"n\":0.5}'", AS_JSON);
    printed.write().parquet(folder.path("one.parquet"));
    printed.rebalance(Target.size("100KB")).write().parquet(folder.path("sized"));

    assertThat(printed.filter(row -> row.getDouble("n") < 1).count()).isEqualTo(2);
    assertThat(open("sized").count()).isEqualTo(100_002);
    assertThat(runs()).containsExactly("0", "1");
  }

  @Test
  void noProgramRunsForAnOutputThatIsRefused() throws IOException {
    Table printed = piped(halves(), "cat");
    folder.write("taken.csv", "x\n");

    assertRefused(() -> printed.write().save(folder.path("taken.csv")), "exists");
    assertRefused(() -> printed.write().overwrite().save(folder.path("in.csv")), "input");
    assertRefused(() -> printed.write().parquet(folder.path("out.csv")), "agree");
    assertThat(runs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat", "tac | tac", "head -c 900000 /dev/zero | tr '\\0' ' ' >&2; cat"})
  void moreThanThePipesHoldGoesBothWays(String script) throws IOException {
    String text = "n,t\n" + "1,some text that fills the line\n".repeat(100_000);
    PrintStream errors = System.err;
    System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    try {
      assertThat(saved(piped(table("in.csv", text), script), ".csv")).isEqualTo(text);
    } finally {
      System.setErr(errors);
    }
  }

  @Test
  void aProgramMayStopReadingAndTheRestIsStillChecked() throws IOException {
    String text = "n,t\n" + "1,some text that fills the line\n".repeat(200_000);
    WriteResult result =
        piped(table("in.csv", text), "head -n 2").write().save(folder.path("out.csv"));

    assertThat(result.output().rows()).isEqualTo(1);
    assertThat(result.input().files().rows()).isEqualTo(200_000);
    assertRefused(() -> piped(table("bad.csv", text + "1,2,3\n"), "head -n 2").count(), "bad.csv");
  }

  @Test
  void reopeningStandardOutputLosesNoRow() throws IOException {
    assertThat(saved(piped(halves(), "read h; echo $h; cat > /dev/stdout"), ".csv"))
        .isEqualTo(ROWS);
  }

  @Test
  void programsMayPrintNothing() throws IOException {
    assertThat(saved(piped(halves(), "[ $P = 0 ] || cat"), ".csv")).isEqualTo("k,v\na,3\nc,4\n");
    Table nothing = piped(halves(), "true");
    assertThat(saved(nothing, ".csv")).isEqualTo("k,v\n");
    nothing.write().parquet(folder.path("none.parquet"));
    assertThat(open("none.parquet").schema().names()).containsExactly("k", "v");

    folder.write("other/part.csv", "x,y\np,q\n");
    assertThat(nothing.write().append().save(folder.path("other")).output().rows()).isZero();
  }

  @Test
  void oneProgramGetsTheHeaderOfATableWithoutRows() throws IOException {
    Table printed = piped(table("in.csv", "k,v\n").rebalance(3), "sed 's/$/,w/'");
    assertThat(saved(printed, ".csv")).isEqualTo("k,v,w\n");
    assertThat(runs()).containsExactly("0");
  }

  @Test
  void whatIsPrintedIsChecked() throws IOException {
    assertRefused(
        () -> saved(piped(halves(), "cat; [ $P = 0 ] || echo 1,2,3"), ".csv"),
        "the output of partition 1, line 4");
    assertRefused(() -> saved(piped(halves(), "tail -n +2"), ".csv"), "PipeOptions.as(jsonl)");

    String differing = "echo k,c$P; echo a,b";
    assertRefused(
        () -> saved(piped(halves(), differing), ".csv"),
        "the output of partition 1 has other columns",
        "unionByName");
    Table joined = table("in.csv", ROWS, ReadOptions.defaults().unionByName(true)).rebalance(2);
    assertThat(saved(piped(joined, differing), ".csv")).isEqualTo("k,c0,c1\na,b,\na,,b\n");
  }

  @Test
  void aRowIsNotTakenForTheHeader() throws IOException {
    Table people = table("in.csv", "name,note\nann,red\nbob,blue\n");

    assertRefused(
        () -> saved(piped(people, "grep ann"), ".csv"),
        "starts with a row",
        "PipeOptions.as(jsonl)");
    assertThat(saved(piped(people.rebalance(1), "sed 1s/n/m/g"), ".csv"))
        .isEqualTo("mame,mote\nann,red\nbob,blue\n");
  }

  @Test
  void theInputsDialectHoldsForWhatIsPrinted() throws IOException {
    ReadOptions options = ReadOptions.defaults().header(false).nullText("NA").skipLines(1);
    Table rows = table("in.csv", "title\n1,NA\n2,\n", options).rebalance(2);
    assertThat(saved(piped(rows, "cat"), ".jsonl"))
        .isEqualTo("{\"_c0\":\"1\",\"_c1\":null}\n{\"_c0\":\"2\",\"_c1\":\"\"}\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "csv", "parquet"})
  void columnsKeepTheirTypesAndTheOutputItsFormat(String format) throws IOException {
    Schema types =
        Schema.parse(
            "i int, d decimal(5,2), f float, s string, at timestamp, b binary, l list<int>");
    String record =
        "{\"i\":1,\"d\":1.50,\"f\":0.1,\"s\":\"2024-03-01\",\"at\":\"2024-03-01T10:00:00Z\",\"b\":\"AP8=\",\"l\":[1,null]}\n";
    table("in.jsonl", record + "{}\n", ReadOptions.defaults().schema(types))
        .write()
        .parquet(folder.path("in"));
    WriteResult result =
        piped(open("in").rebalance(2), "cat", PipeOptions.defaults().as(format))
            .write()
            .save(folder.path("out"));

    assertThat(result.output().formatName()).isEqualTo("parquet");
    String[] lost = format.equals("csv") ? new String[] {"l"} : new String[0];
    assertThat(open("out").drop(lost).schema()).isEqualTo(open("in").drop(lost).schema());
    assertThat(saved(open("out"), ".csv")).isEqualTo(saved(open("in"), ".csv"));
  }

  @Test
  void aColumnChangesItsTypeOnlyIfThatIsDeclared() throws IOException {
    Table typed = table("in.csv", ROWS, ReadOptions.defaults().schema(Schema.parse("v int")));
    String script = "echo v,w; echo 0.5,7";
    assertRefused(() -> saved(piped(typed, script), ".jsonl"), "partition 0", "0.5", "outSchema");

    PipeOptions declared = PipeOptions.defaults().outSchema(Schema.parse("v double, w long"));
    assertThat(saved(piped(typed, script, declared), ".jsonl")).isEqualTo("{\"v\":0.5,\"w\":7}\n");
  }

  @Test
  void keysStayTogetherAndMayNameTheFolders() throws IOException {
    Table byKey = table("in.csv", ROWS).repartition(Target.rows(2), "k");
    piped(byKey, "sed \"1s/$/,p/; 1!s/$/,$P/\"").write().partitionBy("p").save(folder.path("out"));
    assertThat(folder.data("out").values())
        .containsExactlyInAnyOrder("k,v\na,1\na,3\n", "k,v\nb,2\nc,4\n");
  }

  @Test
  void oneProgramMayFollowAnother() throws IOException {
    Table twice = piped(piped(halves(), "sed s/a/x/").select("k").coalesce(1), "sed s/x/y/");
    assertThat(saved(twice, ".csv")).isEqualTo("k\ny\nb\ny\nc\n");
    assertThat(runs()).containsExactly("0", "0", "1");
  }

  @Test
  void rowsMayBeDroppedOnEitherSide() throws IOException {
    Table firsts = table("in.csv", ROWS).distinct("k").rebalance(1);
    assertThat(saved(piped(firsts, "sed '1!p'").distinct(), ".csv"))
        .isEqualTo("k,v\na,1\nb,2\nc,4\n");
  }

  @Test
  void theInputsBadRecordsAreSetAside() throws IOException {
    ReadOptions options = ReadOptions.defaults().rejects(folder.path("bad.csv"));
    assertThat(saved(piped(table("in.csv", ROWS + "x,y,z\n", options).rebalance(2), "cat"), ".csv"))
        .isEqualTo(ROWS);
    assertThat(folder.text("bad.csv")).contains("x,y,z");
  }

  private WriteResult append(String script) {
    Table landing = Table.readLazily(divvy, List.of(folder.path("in")), ReadOptions.defaults());
    return piped(landing, script).write().append().parquet(folder.path("out"));
  }

  @Test
  void anAppendPipesOnlyNewFilesAndOnlyOnce() throws IOException {
    folder.write("in/1.csv", "k,v\na,1\n");
    append("cat");
    assertThat(append("cat").loadedBefore()).isEqualTo(1);
    assertThat(runs()).containsExactly("0");

    folder.write("in/2.csv", "k,v\nb,2\n");
    folder.write("in/3.csv", "k,v\nc,3\n");
    assertRefused(() -> append("sed 1s/v/w/"), "the output of partition 0", "no column 'w'");
    assertThat(runs()).containsExactly("0", "0", "1");

    assertThat(append("cat").output().rows()).isEqualTo(2);
    assertThat(saved(open("out"), ".csv").lines())
        .containsExactlyInAnyOrder("k,v", "a,1", "b,2", "c,3");
  }

  @Test
  void aFailureEndsTheOtherProgramsAndTheirChildrenAndLeavesNothing() throws IOException {
    String script =
        """
        if [ $P = 0 ]; then sleep 600 & echo $! > new; mv new child; wait; fi
        until [ -f child ]; do sleep 0.02; done
        cat; seq 3000 | tail -n 30 >&2; exit 3
        """;
    assertThatThrownBy(() -> piped(halves(), script).write().save(folder.path("out")))
        .isInstanceOfSatisfying(
            ProgramFailedException.class,
            failure ->
                assertThat(List.of(failure.partition(), failure.exitCode())).containsExactly(1, 3))
        .hasMessageStartingWith("sh failed on partition 1 with exit code 3:\n  2981\n")
        .hasMessageEndingWith("3000");

    // A process that has ended has no command, even if nobody has collected it yet.
    assertThat(
            ProcessHandle.of(Long.parseLong(folder.text("child").strip()))
                .flatMap(child -> child.info().command()))
        .isEmpty();
    assertThat(folder.files()).containsOnlyKeys("in.csv", "runs", "child");
  }

  @Test
  void whatWasPrintedGoesWhenTheEngineIsClosed() throws IOException {
    assertThat(piped(halves(), "cat").count()).isEqualTo(4);
    assertThat(Path.of(folder.path("work"))).isNotEmptyDirectory();
    divvy.close();
    assertThat(Path.of(folder.path("work"))).isEmptyDirectory();
  }

  @Test
  void aMissingProgramIsNamed() throws IOException {
    Table rows = halves();
    assertRefused(() -> rows.pipe("cat | cat").count(), "cannot run 'cat | cat'", "sh -c");
    assertRefused(rows::pipe, "needs a program");
  }
}
