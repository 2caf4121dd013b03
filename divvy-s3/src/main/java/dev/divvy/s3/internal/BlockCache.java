package dev.divvy.s3.internal;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.RangeInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/**
 * Reads objects in large blocks, and fetches those that are likely to come next on other threads.
 * Small reads that lie near each other so become one request, and many requests wait at once.
 *
 * <p>The last block of a large object is short, since only a footer is mostly wanted of it. Reading
 * it fetches the last blocks of the files that follow. A small object is one such block.
 */
final class BlockCache {
  private static final int BLOCK = 4 << 20;
  private static final int TAIL = 256 << 10;
  private static final int LAST = -1;
  private static final int FILES_AHEAD = 128;
  private static final int BLOCKS_AHEAD = 4;
  private static final int MAX_LISTS = 4;
  private static final long CAPACITY = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 6);

  /** Every thread may be reading at another place. */
  private static final long BYTES_AHEAD =
      Math.max(BLOCK, CAPACITY / 2 / Runtime.getRuntime().availableProcessors());

  interface Fetcher {
    byte[] fetch(InputFile file, long from, int length) throws IOException;
  }

  private record Block(Location path, long size, long modified, int index) {
    static Block of(InputFile file, int index) {
      return new Block(file.path(), file.size(), file.modified(), index);
    }

    long startOfLast() {
      return size <= BLOCK ? 0 : size - TAIL;
    }

    long from() {
      return index == LAST ? startOfLast() : (long) index * BLOCK;
    }

    /** It is not positive for a block that does not exist. */
    int length() {
      return (int) (index == LAST ? size - from() : Math.min(BLOCK, startOfLast() - from()));
    }
  }

  private record Expected(List<InputFile> files, Map<Location, Integer> positions) {}

  private final Fetcher fetcher;
  private final Map<Block, FutureTask<byte[]>> blocks = new LinkedHashMap<>(16, 0.75f, true);
  private final Deque<Expected> expected = new ArrayDeque<>();
  private long bytes;

  BlockCache(Fetcher fetcher) {
    this.fetcher = fetcher;
  }

  @SuppressWarnings("ReferenceEquality") // Every task says it again, and a list may be long.
  synchronized void expect(List<InputFile> files) {
    if (expected.stream().noneMatch(known -> known.files() == files)) {
      Map<Location, Integer> positions = new HashMap<>();
      IntStream.range(0, files.size()).forEach(i -> positions.put(files.get(i).path(), i));
      expected.addFirst(new Expected(files, positions));
      if (expected.size() > MAX_LISTS) {
        expected.removeLast();
      }
    }
  }

  /** As {@link RangeInput#read}. */
  int read(InputFile file, long position, ByteBuffer into) throws IOException {
    if (position >= file.size()) {
      return -1;
    }
    Block last = Block.of(file, LAST);
    Block block = position >= last.from() ? last : Block.of(file, (int) (position / BLOCK));
    FutureTask<byte[]> fetching = requestWithNext(file, block);
    try {
      int from = (int) (position - block.from());
      int count = Math.min(into.remaining(), block.length() - from);
      into.put(Bucket.await(fetching), from, count);
      return count;
    } catch (IOException e) {
      forget(block);
      throw e;
    }
  }

  private synchronized FutureTask<byte[]> requestWithNext(InputFile file, Block block) {
    FutureTask<byte[]> wanted = request(file, block);
    long ahead = 0;
    if (block.index() == LAST) {
      for (Iterator<InputFile> next = following(file).iterator();
          next.hasNext() && ahead < BYTES_AHEAD; ) {
        InputFile other = next.next();
        ahead += prefetch(other, Block.of(other, LAST));
      }
    } else if (block.index() == 0 || blocks.containsKey(Block.of(file, block.index() - 1))) {
      for (int i = 1; i <= BLOCKS_AHEAD && ahead < BYTES_AHEAD; i++) {
        ahead += prefetch(file, Block.of(file, block.index() + i));
      }
    }
    return wanted;
  }

  private List<InputFile> following(InputFile file) {
    for (Expected list : expected) {
      Integer position = list.positions().get(file.path());
      if (position != null) {
        return list
            .files()
            .subList(position + 1, Math.min(list.files().size(), position + 1 + FILES_AHEAD))
            .stream()
            .filter(other -> other.path().io().equals(file.path().io()))
            .toList();
      }
    }
    return List.of();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Whoever reads the block meets its failure.
  private int prefetch(InputFile file, Block block) {
    if (block.length() > 0 && !blocks.containsKey(block)) {
      add(file, block);
    }
    return Math.max(0, block.length());
  }

  private FutureTask<byte[]> request(InputFile file, Block block) {
    FutureTask<byte[]> known = blocks.get(block);
    return known != null ? known : add(file, block);
  }

  private FutureTask<byte[]> add(InputFile file, Block block) {
    FutureTask<byte[]> task =
        Bucket.inBackground(() -> fetcher.fetch(file, block.from(), block.length()));
    blocks.put(block, task);
    for (bytes += block.length(); bytes > CAPACITY; ) {
      forget(blocks.keySet().iterator().next());
    }
    return task;
  }

  private synchronized void forget(Block block) {
    bytes -= blocks.remove(block) == null ? 0 : block.length();
  }
}
