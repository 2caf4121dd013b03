/**
 * gzip for text and for Parquet's pages: by libdeflate where its native code loads, and otherwise
 * by the JDK's zlib. Not part of the API.
 */
@NullMarked
package dev.divvy.table.internal.format.gzip;

import org.jspecify.annotations.NullMarked;
