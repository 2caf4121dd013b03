package dev.divvy.table.internal.load;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;
import dev.divvy.internal.io.InputFile;
import dev.divvy.report.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files that an append leaves for a later run: those that are being written, and bad ones. */
public final class LeftOut {
  private final boolean takesBadFiles;
  private final Map<String, Message> waiting = new LinkedHashMap<>();
  private final Map<String, BadFileException> bad = new LinkedHashMap<>();

  /** Takes whether a bad file may be left out, where it would otherwise fail the run. */
  LeftOut(boolean takesBadFiles) {
    this.takesBadFiles = takesBadFiles;
  }

  void addOpen(InputFile file) {
    waiting.put(file.name(), Message.of("open for writing"));
  }

  /** Leaves a file out, unless its fault has to fail the run or it is out already. */
  void add(BadFileException fault) {
    boolean isWritten = fault.kind() == BadFileException.Kind.FILE_CHANGED;
    if (has(fault.path()) || !(isWritten || takesBadFiles)) {
      throw fault;
    } else if (isWritten) {
      waiting.put(fault.path(), Message.of("changed during the run"));
    } else {
      bad.put(fault.path(), fault);
    }
  }

  /** Gives a file that was taken for bad another chance. */
  void remove(String name) {
    bad.remove(name);
  }

  boolean has(String name) {
    return waiting.containsKey(name) || bad.containsKey(name);
  }

  public boolean isEmpty() {
    return waiting.isEmpty() && bad.isEmpty();
  }

  /** The files that are still being written, each with what shows that. */
  public Map<String, Message> waiting() {
    return waiting;
  }

  public List<Failure> failures() {
    return bad.values().stream().map(fault -> Failure.of(fault, fault.path())).toList();
  }

  /** Refuses if more than so many files were left out for having other columns than the first. */
  public void requireMismatchesUpTo(int count) {
    List<BadFileException> others =
        bad.values().stream()
            .filter(fault -> fault.kind() == BadFileException.Kind.SCHEMA_MISMATCH)
            .toList();
    if (others.size() > count) {
      throw others.get(0);
    }
  }

  /** Refuses a run that cannot do without any file, for some reason. */
  public void requireNone(String reason) {
    for (BadFileException fault : bad.values()) {
      throw fault;
    }
    for (String name : waiting.keySet()) {
      throw new BadFileException(
          BadFileException.Kind.FILE_CHANGED,
          name,
          name + " is being written, and " + reason + "; run again once its writer has finished");
    }
  }
}
