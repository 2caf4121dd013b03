package dev.divvy.table.internal.pipe;

import dev.divvy.error.BadInputException;
import dev.divvy.error.ProgramFailedException;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One run of a program, as the sink of its input.
 *
 * <p>Each of its three streams has a thread, so no pipe can fill up while another is waited for.
 * Nothing can interrupt a thread that waits for a pipe. The task only waits for those threads, and
 * so notices when it is cancelled. Closing ends the program, unless it has {@linkplain #finish
 * finished}.
 */
final class ChildProcess implements Sink, AutoCloseable {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final long POLL_MILLIS = 50;

  /** How long a process's last words, or the signal that has ended it, may take to arrive. */
  private static final long SETTLE_MILLIS = 500;

  private static final Set<Integer> INTERRUPTED_OR_TERMINATED = Set.of(130, 143);

  private final String name;
  private final int partition;
  private final Task task;
  private final Process process;
  private final ProcessTree tree;
  private final Thread shutdownHook;
  private final ExecutorService threads = Executors.newCachedThreadPool(ChildProcess::daemon);
  private final ErrorTail errors = new ErrorTail();
  private final Future<Long> errorsCopied;
  private final Future<Long> outputCopied;

  /** One buffer is filled while the other is written. */
  private ByteBuffer filling = ByteBuffer.allocate(BUFFER_BYTES);

  private Future<ByteBuffer> written =
      CompletableFuture.completedFuture(ByteBuffer.allocate(BUFFER_BYTES));

  private long size;
  private volatile boolean isReading = true;
  private boolean hasFinished;

  /** Starts the program. The caller closes the file for its standard output, after this. */
  ChildProcess(ProcessBuilder command, int partition, PendingFile output, Task task) {
    this.name = command.command().get(0);
    this.partition = partition;
    this.task = task;
    this.process = start(command);
    this.tree = new ProcessTree(process.toHandle());
    this.outputCopied = threads.submit(() -> copyOutput(output));
    this.errorsCopied = threads.submit(() -> process.getErrorStream().transferTo(errors));
    this.shutdownHook = new Thread(tree::end);
    try {
      Runtime.getRuntime().addShutdownHook(shutdownHook);
    } catch (IllegalStateException e) {
      close();
      throw new CancellationException("the JVM is shutting down");
    }
  }

  private static Thread daemon(Runnable body) {
    Thread thread = new Thread(body, "divvy-pipe");
    thread.setDaemon(true);
    return thread;
  }

  private static Process start(ProcessBuilder command) {
    try {
      return command.start();
    } catch (IOException e) {
      String reason = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw new BadInputException(
          "cannot run '"
              + command.command().get(0)
              + "': "
              + reason.strip()
              + "; name a program on the PATH, and give each argument by itself, or a shell's line as sh -c LINE",
          e);
    }
  }

  /**
   * The program gets a pipe and not the file itself, which it would empty if it opened {@code
   * /dev/stdout}, and whose full disk it might not report.
   */
  private long copyOutput(PendingFile file) throws IOException, InterruptedException {
    long position = 0;
    byte[] buffer = new byte[BUFFER_BYTES];
    try (InputStream printed = process.getInputStream()) {
      // The JDK takes this lock to close the pipe when the program exits. Holding it keeps what the
      // program's children print after that.
      synchronized (printed) {
        for (int count; (count = printed.readNBytes(buffer, 0, buffer.length)) > 0; ) {
          file.write(position, ByteBuffer.wrap(buffer, 0, count));
          position += count;
        }
      }
    }
    process.waitFor();
    return position;
  }

  /** False once the program has closed its input. What is appended after that is dropped. */
  boolean isReading() {
    return isReading;
  }

  @Override
  public void append(ByteBuffer bytes) {
    size += bytes.remaining();
    while (bytes.hasRemaining()) {
      int count = Math.min(bytes.remaining(), filling.remaining());
      filling.put(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
      if (!filling.hasRemaining()) {
        send(false);
      }
    }
  }

  @Override
  public long size() {
    return size;
  }

  private void send(boolean isLast) {
    ByteBuffer full = filling;
    filling = await(written);
    written = threads.submit(() -> write(full, isLast));
  }

  private ByteBuffer write(ByteBuffer bytes, boolean isLast) {
    OutputStream input = process.getOutputStream();
    try {
      input.write(bytes.array(), bytes.arrayOffset(), bytes.position());
      if (isLast) {
        input.close();
      }
    } catch (IOException e) {
      isReading = false; // Its exit code tells whether it meant to stop.
    }
    return bytes.clear();
  }

  /**
   * Ends the program's input, and waits for the program and for the end of its output.
   *
   * @throws ProgramFailedException unless its exit code is 0
   */
  void finish() {
    send(true);
    await(outputCopied);
    requireNoFailure();
    awaitErrors();
    hasFinished = true;
  }

  private <R> R await(Future<R> work) {
    while (true) {
      task.checkCancelled();
      tree.watch();
      requireNoFailure();
      if (outputCopied.isDone()) {
        poll(outputCopied, 0); // It throws if the output could not be kept.
      }
      Optional<R> result = poll(work, POLL_MILLIS);
      if (result.isPresent()) {
        return result.get();
      }
    }
  }

  private <R> Optional<R> poll(Future<R> work, long millis) {
    try {
      return Optional.of(work.get(millis, TimeUnit.MILLISECONDS));
    } catch (TimeoutException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the job was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw WorkFolder.cannotWrite(cause);
      } else if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    }
  }

  private void requireNoFailure() {
    if (process.isAlive() || process.exitValue() == 0) {
      return;
    } else if (INTERRUPTED_OR_TERMINATED.contains(process.exitValue())) {
      // Ctrl-C reaches the program before it has cancelled the job, and is no fault of the program.
      poll(new CompletableFuture<Boolean>(), SETTLE_MILLIS);
      task.checkCancelled();
    }
    awaitErrors();
    throw new ProgramFailedException(name, partition, process.exitValue(), errors.lastLines());
  }

  /** A process that the program has left behind may keep the stream open for ever. */
  private void awaitErrors() {
    poll(errorsCopied, SETTLE_MILLIS);
  }

  /** The program is ended before its input, so that it never takes a part of its rows for all. */
  @Override
  public void close() {
    if (!hasFinished) {
      tree.end();
    }
    threads.shutdown();
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException e) {
      // The hook is running, and ends the same processes.
    }
  }
}
