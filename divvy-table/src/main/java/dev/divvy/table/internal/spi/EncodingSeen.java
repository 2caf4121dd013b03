package dev.divvy.table.internal.spi;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.io.Serializable;
import java.util.List;

/**
 * The note that a task leaves about a file that was read as UTF-8, and is more than ASCII. Text
 * that is only moved is never decoded, so only these notes show that two files do not go together.
 */
public record EncodingSeen(String file, boolean isUtf8) implements Serializable {
  /** Refuses to join UTF-8 with what is not. No reader could decode the result. */
  public static void requireOne(List<EncodingSeen> notes) {
    for (EncodingSeen other :
        notes.stream().filter(note -> !note.isUtf8).distinct().limit(2).toList()) {
      for (EncodingSeen note : notes) {
        if (note.isUtf8 && !note.file.equals(other.file)) {
          throw new BadFileException(
              BadFileException.Kind.BAD_RECORD,
              other.file,
              Message.of(
                  other.file,
                  " is not UTF-8, and ",
                  note.file,
                  " is Unicode; name the encoding of the files that are not, as in ",
                  Option.WINDOWS_ENCODING));
        }
      }
    }
  }
}
