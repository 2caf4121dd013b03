package dev.divvy.table.internal.pipe;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.plan.Runner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The hidden folder that keeps what the programs of one pipe have printed, with a file for each
 * attempt at a task.
 *
 * @param runsHere whether the tasks run in this JVM
 */
record WorkFolder(Location folder, boolean runsHere) implements Serializable {
  private static final String PREFIX = ".divvy-pipe-";
  private static final Option WORK_DIR = new Option("PipeOptions", "workDir", null);

  /** Makes one inside a folder, or else where the runner spills. It lasts as long as the runner. */
  static WorkFolder create(@Nullable String parent, Runner runner) {
    Location above =
        parent != null
            ? Location.of(parent)
            : Location.of(
                runner
                    .spillFolder()
                    .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir"))));
    try {
      Location folder;
      // Only its owner may enter a temporary folder, and executors may be other users.
      if (above.isLocal() && (parent == null || runner.runsHere())) {
        folder =
            Location.of(Files.createTempDirectory(Files.createDirectories(above.toPath()), PREFIX));
        folder.toPath().toFile().deleteOnExit();
      } else {
        folder = above.resolve(PREFIX + UUID.randomUUID());
        folder.io().createFolders(folder);
      }
      WorkFolder made = new WorkFolder(folder, runner.runsHere());
      runner.onClose(made::delete);
      return made;
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** A place that no other attempt has. */
  Location newFile(int partition) {
    Location file = folder.resolve(partition + "-" + UUID.randomUUID());
    if (file.isLocal() && runsHere) {
      file.toPath().toFile().deleteOnExit();
    } else if (file.isLocal() && !folder.isFolder()) {
      throw new BadInputException(
          Message.of(
              "an executor cannot see ",
              folder,
              ", where a pipe keeps what its programs print; name a folder that all machines share with ",
              WORK_DIR));
    }
    return file;
  }

  /** What cannot be deleted is left, since the job's own outcome matters more. */
  void delete() {
    try {
      for (FileStatus file : folder.io().list(folder)) {
        folder.io().delete(file.location());
      }
      folder.io().delete(folder);
    } catch (IOException e) {
      // It is gone already, or a cancelled task is still writing to it.
    }
  }

  private static final class CannotWriteException extends UncheckedIOException
      implements Message.Carrier {
    private static final long serialVersionUID = 1;
    private static final Message TEXT =
        Message.of(
            "cannot keep what the program prints; make room, or choose another folder (",
            WORK_DIR,
            ")");

    CannotWriteException(IOException cause) {
      super(TEXT.toString(), cause);
    }

    @Override
    public Message text() {
      return TEXT;
    }
  }

  static UncheckedIOException cannotWrite(IOException cause) {
    return new CannotWriteException(cause);
  }
}
