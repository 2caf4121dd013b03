package dev.divvy.avro.internal;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;

/** Why a file cannot be read, or a column cannot be written. */
final class Refusals {
  /** The most bytes of a block, packed or not, and of one row as columns. */
  static final int MAX_BYTES = (int) Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  private Refusals() {}

  static BadFileException damaged(InputFile file, String fault) {
    return new BadFileException(
        BadFileException.Kind.CORRUPT_FILE,
        file.name(),
        file.name() + " is not a whole Avro file: " + fault + "; restore it, or leave it out");
  }

  static BadFileException tooLarge(InputFile file, String what, long limit) {
    return new BadFileException(
        BadFileException.Kind.CORRUPT_FILE,
        file.name(),
        "%s has %s of more than %d MB; it is damaged, or needs a larger heap"
            .formatted(file.name(), what, limit >> 20));
  }

  /** For a file that is valid Avro, but no table. */
  static BadFileException unreadable(InputFile file, String fault) {
    return new BadFileException(
        BadFileException.Kind.BAD_RECORD, file.name(), file.name() + ": " + fault);
  }

  static BadInputException unwritable(String path, String fault) {
    return new BadInputException(
        Message.of(
            "'" + path + "' " + fault + ", which Avro cannot hold as it is; ",
            "give it another type with ",
            Option.SCHEMA,
            ", or drop it"));
  }
}
