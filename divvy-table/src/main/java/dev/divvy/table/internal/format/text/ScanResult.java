package dev.divvy.table.internal.format.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A finished scan, with copies of what it needs from the buffer, which is about to be reused.
 *
 * @param copy the records in memory, or null if they are right as they are
 * @param asRead the bytes of records that are right as they are, if they will probably be read soon
 * @param rejected the bytes of each bad record
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record ScanResult(
    ScanState scan, @Nullable TextBuilder copy, byte @Nullable [] asRead, List<byte[]> rejected) {
  static ScanResult of(ScanState scan, Syntax syntax, boolean staysInFile) {
    List<byte[]> rejected = new ArrayList<>();
    for (ScanState.Fault fault : scan.faults) {
      rejected.add(Arrays.copyOfRange(scan.bytes(), fault.from(), fault.to()));
    }
    if (scan.verbatim) {
      byte[] asRead =
          staysInFile ? null : Arrays.copyOfRange(scan.bytes(), scan.start(), scan.position());
      return new ScanResult(scan, null, asRead, rejected);
    }
    TextBuilder copy = new TextBuilder(syntax, scan.rows, scan.position() - scan.start() + 2L);
    for (int row = 0; row < scan.rows; row++) {
      copy.write(scan.bytes(), scan.starts[row], scan.ends[row] - scan.starts[row]);
      copy.endRecord();
    }
    return new ScanResult(scan, copy, null, rejected);
  }
}
