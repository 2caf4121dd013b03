package dev.divvy.table.internal.pipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.List;

/** Passes a program's standard error on to this process's, and keeps the end of it. */
final class ErrorTail extends OutputStream {
  private static final int MAX_BYTES = 4096;
  private static final int MAX_LINES = 20;

  private final byte[] ring = new byte[MAX_BYTES];
  private long size;

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int count) {
    keep(bytes, from, count);
    System.err.write(bytes, from, count);
    System.err.flush();
  }

  private synchronized void keep(byte[] bytes, int from, int count) {
    for (int i = 0; i < count; i++) {
      ring[(int) (size++ % MAX_BYTES)] = bytes[from + i];
    }
  }

  /** The last lines that are not blank. */
  synchronized String lastLines() {
    byte[] tail = new byte[(int) Math.min(size, MAX_BYTES)];
    for (int i = 0; i < tail.length; i++) {
      tail[i] = ring[(int) ((size - tail.length + i) % MAX_BYTES)];
    }
    List<String> lines =
        new String(tail, UTF_8).replace('\t', ' ').lines().filter(line -> !line.isBlank()).toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - MAX_LINES), lines.size()));
  }
}
