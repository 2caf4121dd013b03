package dev.divvy.table.internal.format.parquet;

/** A buffer for each thread, which saves clearing fresh memory for every page. */
final class Scratch {
  private static final long MAX_KEPT = Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 128);

  @SuppressWarnings("ThreadLocalUsage") // Every instance is a constant.
  private final ThreadLocal<byte[]> kept = ThreadLocal.withInitial(() -> new byte[0]);

  /** At least so many bytes, with whatever the last use left in them. */
  byte[] get(int size) {
    byte[] bytes = kept.get();
    if (size > MAX_KEPT) {
      return new byte[size];
    } else if (size > bytes.length) {
      bytes = new byte[size + size / 4];
      kept.set(bytes);
    }
    return bytes;
  }
}
