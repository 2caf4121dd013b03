package dev.divvy.table.internal.format.parquet;

/**
 * The size of a chunk or a row group that is being built.
 *
 * @param bytes of its finished pages
 * @param openBytes a guess at what its open pages and its dictionaries will add to those
 * @param footprint all the memory that it holds
 * @param largeDictionaries the memory of the dictionaries that have grown past the usual limit
 */
record EncodedSize(long bytes, long openBytes, long footprint, long largeDictionaries) {
  static final EncodedSize ZERO = new EncodedSize(0, 0, 0, 0);

  EncodedSize plus(EncodedSize other) {
    return new EncodedSize(
        bytes + other.bytes,
        openBytes + other.openBytes,
        footprint + other.footprint,
        largeDictionaries + other.largeDictionaries);
  }
}
