package dev.divvy.table.option;

import java.util.Locale;

/**
 * How output is compressed. Text takes none, gzip, zstd or bzip2; Parquet takes all but bzip2, and
 * Avro all but lz4.
 */
public enum Compression {
  NONE,
  GZIP,
  ZSTD,
  BZIP2,
  SNAPPY,
  LZ4;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
