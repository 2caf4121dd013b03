package dev.divvy.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a shell of its own, in which {@code in/} holds three skewed files. */
abstract class ShellFixture {
  static final String ALL_ROWS = "k,v\na,1\nb,2\nc,3\nd,4\ne,5\nf,6\n";

  Shell shell;

  @BeforeEach
  void openShell(@TempDir Path scratch) throws IOException {
    shell = new Shell(scratch);
    shell.write("in/1.csv", "k,v\na,1\n");
    shell.write("in/2.csv", "k,v\n");
    shell.write("in/10.csv", "k,v\nb,2\nc,3\nd,4\ne,5\nf,6\n");
  }
}
