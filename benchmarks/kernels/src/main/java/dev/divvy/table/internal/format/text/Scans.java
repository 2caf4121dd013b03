package dev.divvy.table.internal.format.text;

/** Scans bytes that lie in no file. */
public final class Scans {
  private Scans() {}

  public static int countRecords(Syntax syntax, byte[] bytes) {
    ScanState scan = new ScanState(bytes, 0, bytes.length, bytes.length, true, false);
    syntax.scan(scan);
    return scan.rows;
  }
}
