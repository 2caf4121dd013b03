package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.ProgramFailedException;
import dev.divvy.error.StepFailedException;
import dev.divvy.internal.io.LockedException;
import dev.divvy.report.Failure;
import dev.divvy.table.internal.spi.ConflictException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import picocli.CommandLine;

/**
 * What went wrong, as the user is told. Every failure becomes an exit code here.
 *
 * @param kind what programs are told
 * @param message empty where there is nothing to say
 */
record Exit(int exitCode, String kind, String message, Throwable cause) {
  static final int CHECK_FAILED = 1;
  static final int BAD_INPUT = 2;
  static final int MACHINE = 3;
  static final int INTERRUPTED = 130;

  static Exit of(Throwable e) {
    if (e instanceof StepFailedException && e.getCause() != null) {
      return of(e.getCause());
    } else if (e instanceof BadInputException bad) {
      String kind =
          e instanceof BadFileException file
              ? file.kind().toString()
              : e instanceof UsageException
                  ? "usage"
                  : e instanceof ConflictException
                      ? "conflict"
                      : e instanceof ProgramFailedException ? "program-failed" : "bad-input";
      return new Exit(BAD_INPUT, kind, Flags.in(bad.text()), e);
    } else if (e instanceof CommandLine.ParameterException usage) {
      return new Exit(BAD_INPUT, "usage", usage(usage), e);
    } else if (e instanceof CancellationException
        || e.getCause() instanceof ClosedByInterruptException) {
      return new Exit(
          INTERRUPTED, "interrupted", "interrupted; what was not finished was discarded", e);
    } else if (e instanceof UncheckedIOException io) {
      String reason = reason(requireNonNull(io.getCause()));
      boolean readerLeft = reason.equals("Broken pipe");
      return new Exit(
          readerLeft ? 0 : MACHINE,
          kindOf(io.getCause(), reason),
          readerLeft ? "" : Flags.in(Message.of(e, ": ", reason)),
          e);
    } else if (e instanceof LinkageError
        && (e + " " + e.getCause()).matches("(?s).*(UnsatisfiedLinkError|Cannot unpack).*")) {
      // A thread that comes second is told only what the first one met.
      return new Exit(
          MACHINE,
          "io",
          "the library for Snappy or zstd cannot be unpacked and run in "
              + System.getProperty(
                  GeneralOptions.NATIVE_FOLDERS.get(0), System.getProperty("java.io.tmpdir"))
              + "; make room there, or name another folder with --tmp-dir",
          e);
    } else if (e instanceof OutOfMemoryError) {
      return new Exit(
          MACHINE,
          "out-of-memory",
          "out of memory; raise the heap with DIVVY_OPTS=-Xmx4g, or try --threads 1",
          e);
    }
    return new Exit(
        MACHINE,
        "internal",
        "a bug in Divvy: " + e + "; please report it with the output of --verbose",
        e);
  }

  /** The word after a bare {@code --distinct} is an input. If none exists, it may be a column. */
  Exit explainedBy(List<String> words) {
    int next = words.indexOf("--distinct") + 1;
    if (next == 0
        || next == words.size()
        || !message.startsWith(words.get(next) + " does not exist")) {
      return this;
    }
    String hint = ", or give --distinct=" + words.get(next) + " if you mean columns";
    return new Exit(exitCode, kind, message + hint, cause);
  }

  private static String kindOf(IOException e, String reason) {
    return e instanceof LockedException
        ? "locked"
        : e instanceof AccessDeniedException
            ? "no-permission"
            : reason.startsWith("the disk is full") ? "disk-full" : "io";
  }

  /** Tells of the failures that a run has gone on after, and returns its exit code. */
  static int after(List<Failure> failures, int otherwise, Console console) {
    failures.forEach(failure -> console.error("divvy: " + Flags.in(failure.text())));
    return failures.isEmpty()
        ? otherwise
        : failures.stream().allMatch(failure -> failure.kind().equals("no-permission"))
            ? MACHINE
            : BAD_INPUT;
  }

  private static String usage(CommandLine.ParameterException e) {
    String hint = "";
    if (e instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      hint =
          "did you mean "
              + String.join(" or ", unmatched.getSuggestions().stream().limit(3).toList())
              + "? ";
    }
    String problem =
        e.getCause() instanceof BadInputException bad ? Flags.in(bad.text()) : e.getMessage();
    return problem
        + "\n"
        + hint
        + "see '"
        + e.getCommandLine().getCommandSpec().qualifiedName()
        + " --help'";
  }

  private static String reason(IOException e) {
    if (e instanceof AccessDeniedException denied) {
      return "no permission for "
          + denied.getFile()
          + "; check its owner and mode, and its folder's";
    } else if (e instanceof NoSuchFileException missing) {
      return missing.getFile() + " does not exist";
    } else if (e instanceof AtomicMoveNotSupportedException) {
      return "it is on another file system than its parent folder; use a folder below the mount point";
    }
    String reason = String.valueOf(e.getMessage());
    if (reason.contains("File too large")) {
      return "a file is too large for this disk or for 'ulimit -f'";
    }
    return reason.contains("No space left") || reason.contains("quota exceeded")
        ? "the disk is full; free some space, and run again"
        : reason;
  }

  int report(Console console, boolean asJson, boolean verbose) {
    if (!message.isEmpty()) {
      console.error("divvy: " + message);
      if (asJson) {
        try {
          Map<String, String> json = new TreeMap<>(Map.of("error", message, "kind", kind));
          if (cause instanceof BadFileException file) {
            json.put("path", file.path());
          }
          console.json(json);
        } catch (UncheckedIOException e) {
          // Standard output may be the very thing that failed, and standard error has said so.
        }
      }
    }
    if (verbose) {
      cause.printStackTrace(console.err());
    }
    return exitCode;
  }
}
