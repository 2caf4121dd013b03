package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code mvn package} makes: the archive, unpacked outside the checkout, and the jars. */
@EnabledIfSystemProperty(
    named = "divvy.packaged",
    matches = "true",
    disabledReason = "-Dquick makes none of it")
class PackagesIT extends ShellFixture {
  private static final String VERSION = System.getProperty("divvy.version");

  /** Runs a script, with a home folder of its own and the archive unpacked in {@code $install}. */
  private Shell.Result installed(String script) throws IOException, InterruptedException {
    String unpack =
        """
        set -e
        unset XDG_CACHE_HOME DIVVY_CACHE
        export HOME="$PWD/my home"
        mkdir "my tools"
        tar -xzf "$CHECKOUT/divvy-cli/target/divvy-VERSION.tar.gz" -C "my tools"
        install="$PWD/my tools/divvy-VERSION"
        """;
    return shell.run(unpack.replace("VERSION", VERSION) + script).succeeded();
  }

  @Test
  void firstRunsAtOnceDoTheMainJobThroughALinkAndLeaveTheInstallAlone() throws Exception {
    Shell.Result result =
        installed(
            """
            ln -s "${install#"$PWD/"}/bin/divvy" link
            chmod -R a-w "$install"
            trap 'chmod -R u+w "$install"' EXIT
            touch unpacked
            for n in 1 2 3; do ./link rebalance in -o out$n -n 2 -q & runs="$runs $!"; done
            for run in $runs; do wait $run; done
            find "$install" -newer unpacked
            find "$HOME/.cache/divvy" ! -type d -name 'classes*' -exec basename {} \\;
            DIVVY_OPTS='-Xshare:on -XX:+PrintCommandLineFlags' ./link --version >flags 2>&1
            """);

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).isEqualTo("classes.jsa\n");
    // With -Xshare:on, the JVM would not have started if the archive did not fit.
    assertThat(shell.path("flags")).content().contains("classes.jsa", "divvy " + VERSION);
    assertThat(shell.contents("out1"))
        .containsEntry("part-00000.csv", "k,v\na,1\nb,2\nc,3\n")
        .containsEntry("part-00001.csv", "k,v\nd,4\ne,5\nf,6\n")
        .isEqualTo(shell.contents("out2"))
        .isEqualTo(shell.contents("out3"));
  }

  @Test
  void runsWhereNoCacheCanBeMade() throws Exception {
    Shell.Result result = installed("touch \"$HOME\"; \"$install/bin/divvy\" coalesce in -o - -q");

    assertThat(result).isEqualTo(new Shell.Result(0, ALL_ROWS, ""));
  }

  @Test
  void completesCommandsAndOptions() throws Exception {
    shell.write(
        "tab",
        """
        source "$1"; shift
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
        _complete_divvy
        echo "${COMPREPLY[*]}"
        """);

    Shell.Result result =
        installed(
            """
            bash tab "$install/completion/divvy.bash" divvy reb
            bash tab "$install/completion/divvy.bash" divvy rebalance --in-p
            """);

    assertThat(result.out().split("\\s+")).containsExactly("rebalance", "--in-place");
  }

  @Test
  void holdsTheLicenceTheReadmeAndALauncherForWindows() throws Exception {
    installed("");

    Path install = shell.path("my tools/divvy-" + VERSION);
    assertThat(install.resolve("LICENSE")).content().contains("Apache License");
    assertThat(install.resolve("README.md")).content().startsWith("# Divvy");
    assertThat(install.resolve("bin/divvy.cmd")).content().startsWith("@echo off\r\n");
  }

  @ParameterizedTest
  @CsvSource({
    "divvy-core, dev.divvy, dev/divvy/Divvy",
    "divvy-table, dev.divvy.table, dev/divvy/table/Table"
  })
  void aLibraryHasAModuleNameSourcesAndJavadoc(String library, String module, String type)
      throws IOException {
    String jar = Shell.CHECKOUT + "/" + library + "/target/" + library + "-" + VERSION;

    assertThat(ModuleFinder.of(Path.of(jar + ".jar")).find(module)).isPresent();
    try (ZipFile sources = new ZipFile(jar + "-sources.jar");
        ZipFile javadoc = new ZipFile(jar + "-javadoc.jar")) {
      assertThat(sources.getEntry(type + ".java")).isNotNull();
      assertThat(javadoc.getEntry(type + ".html")).isNotNull();
    }
  }
}
