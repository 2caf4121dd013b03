package dev.divvy.cli;

/** One of the commands, with its arguments filled in. */
interface Subcommand {
  /** Returns the exit code. Failures are thrown. */
  int run(Console console);

  /** The options that most jobs need, as the short help lists them: one line each. */
  String commonOptions();
}
