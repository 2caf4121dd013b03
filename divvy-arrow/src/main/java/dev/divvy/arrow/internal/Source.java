package dev.divvy.arrow.internal;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.internal.spill.SpillFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where the bytes of a file or a stream are.
 *
 * @param copy holds those of a pipe, whose dictionaries and rows have to be known before any is
 *     used
 * @param spillFolder null for the system's own
 */
record Source(InputFile input, @Nullable SpillFile copy, @Nullable String spillFolder)
    implements Serializable {
  /** Each thread keeps a native buffer as large as its largest read. */
  private static final int STEP = 256 << 10;

  static void copy(InputFile pipe, SpillFile into) {
    try (InputStream in = pipe.openStream()) {
      byte[] bytes = new byte[STEP];
      for (int count; (count = in.readNBytes(bytes, 0, STEP)) > 0; ) {
        into.append(ByteBuffer.wrap(bytes, 0, count));
      }
    } catch (IOException e) {
      throw pipe.cannotRead(e);
    }
  }

  /** The open bytes. One thread uses them. */
  record Opened(Source source, Region bytes, @Nullable RangeInput file) implements AutoCloseable {
    @Override
    public void close() {
      try {
        if (file != null) {
          file.close();
        }
      } catch (IOException e) {
        throw source.input.cannotRead(e);
      }
    }
  }

  Opened open() {
    if (copy != null) {
      return new Opened(this, Region.of(copy, 0, copy.size()), null);
    }
    RangeInput file = input.open();
    Region.Filler filler =
        (position, into, at, count) -> {
          int step = input.path().isLocal() ? STEP : count;
          for (int done = 0; done < count; done += step) {
            input.readFully(
                file,
                position + done,
                ByteBuffer.wrap(into, at + done, Math.min(step, count - done)));
          }
        };
    return new Opened(this, new Region(input.size(), filler), file);
  }

  SpillFile newScratchFile() {
    return new SpillFile(
        Path.of(spillFolder != null ? spillFolder : System.getProperty("java.io.tmpdir")));
  }

  String name() {
    return input.name().equals(InputFile.STANDARD) ? "standard input" : input.name();
  }

  /** Does some work on the bytes, and names their file in whatever it refuses. */
  <T extends @Nullable Object> T blamed(Supplier<T> work) {
    try {
      return work.get();
    } catch (DamageException e) {
      throw input.isUnchanged()
          ? new BadFileException(
              BadFileException.Kind.CORRUPT_FILE,
              input.name(),
              name()
                  + " is corrupt, or is not Arrow: "
                  + e.getMessage()
                  + "; fetch or write it again",
              e)
          : input.changed();
    } catch (BadFileException e) {
      throw e;
    } catch (BadInputException e) {
      throw new BadFileException(
          BadFileException.Kind.BAD_RECORD, input.name(), Message.of(name(), ": ", e.text()), e);
    }
  }
}
