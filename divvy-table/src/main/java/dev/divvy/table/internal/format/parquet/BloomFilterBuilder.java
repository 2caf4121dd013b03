package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.ValueList;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.XxHash;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.Uncompressed;

/**
 * The bloom filter of one new chunk. It is sized at the end, when the distinct values are known.
 */
final class BloomFilterBuilder {
  private static final XxHash HASH = new XxHash();

  /** The format's own. */
  private static final int[] SALT = {
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31
  };

  private long[] hashes = new long[64];
  private int count;

  void add(ValueList values) {
    int needed = count + values.count;
    hashes = needed <= hashes.length ? hashes : Arrays.copyOf(hashes, Math.max(needed, 2 * count));
    ByteBuffer value = ByteBuffer.wrap(values.data);
    for (int i = 0; i < values.count; i++) {
      hashes[count++] = HASH.hashByteBuffer(value.limit(values.end(i)).position(values.start(i)));
    }
  }

  /** Tells the number of distinct hashes from how many bits they leave unset. */
  private long estimateDistinct() {
    int bits = Math.max(1024, 4 * Integer.highestOneBit(Math.min(count, 1 << 26)));
    BitSet seen = new BitSet(bits);
    for (int i = 0; i < count; i++) {
      seen.set((int) hashes[i] & (bits - 1));
    }
    return (long)
        Math.min(count, Math.ceil(-bits * Math.log1p((double) -seen.cardinality() / bits)));
  }

  long footprint() {
    return 8L * hashes.length;
  }

  /** Its header and its bits. */
  ByteBuffer build() {
    int wanted =
        BlockSplitBloomFilter.optimalNumOfBits(
            Math.max(1, estimateDistinct()), BlockSplitBloomFilter.DEFAULT_FPP);
    int blocks = Integer.highestOneBit(2 * Math.max(1, wanted / 256) - 1);
    int[] words = new int[8 * blocks];
    for (int i = 0; i < count; i++) {
      int block = 8 * (int) (((hashes[i] >>> 32) * blocks) >>> 32);
      for (int word = 0, key = (int) hashes[i]; word < 8; word++) {
        words[block + word] |= 1 << ((key * SALT[word]) >>> 27);
      }
    }
    byte[] header =
        Thrift.toBytes(
            new BloomFilterHeader(
                4 * words.length,
                BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
                BloomFilterHash.XXHASH(new org.apache.parquet.format.XxHash()),
                BloomFilterCompression.UNCOMPRESSED(new Uncompressed())));
    ByteBuffer bytes =
        ByteBuffer.allocate(header.length + 4 * words.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put(header).asIntBuffer().put(words);
    return bytes.clear();
  }
}
