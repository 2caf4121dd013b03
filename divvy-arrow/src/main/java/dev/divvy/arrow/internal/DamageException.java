package dev.divvy.arrow.internal;

/** The bytes are not what the format allows. {@link Source#blamed} adds the name of their file. */
final class DamageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DamageException(String fault) {
    super(fault);
  }

  DamageException(String fault, Throwable cause) {
    super(fault, cause);
  }

  static void unless(boolean isSound, String fault) {
    if (!isSound) {
      throw new DamageException(fault);
    }
  }
}
