package dev.divvy.error;

/** A function given to Divvy threw. The cause is what it threw, unwrapped. */
public final class StepFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String step;
  private final String declaredAt;
  private final int partition;

  public StepFailedException(String step, String declaredAt, int partition, Throwable cause) {
    super(step + " at " + declaredAt + " failed in partition " + partition + ": " + cause, cause);
    this.step = step;
    this.declaredAt = declaredAt;
    this.partition = partition;
  }

  /** The operation that was given the function, such as {@code map}. */
  public String step() {
    return step;
  }

  /** The file and line that declared the step, such as {@code Orders.java:42}. */
  public String declaredAt() {
    return declaredAt;
  }

  /** The partition, as the step numbers them. */
  public int partition() {
    return partition;
  }
}
