package dev.divvy.error;

/** A program that rows were piped through has ended with an exit code other than 0. */
public final class ProgramFailedException extends BadInputException {
  private static final long serialVersionUID = 1;

  private static final int KILLED = 128 + 9;

  private final int partition;
  private final int exitCode;

  /** Takes the last lines of the program's standard error, for the message. */
  public ProgramFailedException(String program, int partition, int exitCode, String lastLines) {
    super(
        program
            + " failed on partition "
            + partition
            + " with exit code "
            + exitCode
            + (lastLines.isEmpty()
                ? (exitCode == KILLED
                    ? ", as if it had been killed for lack of memory"
                    : ", and gave no reason")
                : ":\n" + lastLines.indent(2).stripTrailing()));
    this.partition = partition;
    this.exitCode = exitCode;
  }

  /** What the program had in {@code DIVVY_PARTITION}. */
  public int partition() {
    return partition;
  }

  /** For a program that a signal has ended, 128 and the signal's number. */
  public int exitCode() {
    return exitCode;
  }
}
