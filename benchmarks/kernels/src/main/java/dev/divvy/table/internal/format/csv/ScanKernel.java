package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.divvy.benchmarks.Kernel;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Scans;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Finds the records of one range of CSV, and checks their widths. An operation is a record. */
@State(Scope.Thread)
@OperationsPerInvocation(ScanKernel.ROWS)
public class ScanKernel extends Kernel {
  static final int ROWS = 4000;
  private static final int WIDTH = 16;
  private static final CsvSyntax SYNTAX =
      new CsvSyntax((byte) ',', CsvSyntax.QUOTE, "", LineEnd.LF, UTF_8, false, true, WIDTH);

  @Param({"false", "true"})
  public boolean quoted;

  private byte[] bytes = {};

  @Setup
  public void write() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    String quote = quoted ? "\"" : "";
    StringBuilder text = new StringBuilder();
    for (int field = 1; field <= ROWS * WIDTH; field++) {
      text.append(quote)
          .append("x".repeat(random.nextInt(14)))
          .append(quote)
          .append(field % WIDTH == 0 ? '\n' : ',');
    }
    bytes = text.toString().getBytes(UTF_8);
    if (divvy() != ROWS || fastCsv() != ROWS) {
      throw new IllegalStateException("a reader miscounts the records");
    }
  }

  @Benchmark
  public int divvy() {
    return Scans.countRecords(SYNTAX, bytes);
  }

  /** With a handler that keeps no field, so that it does as little as Divvy. */
  @Benchmark
  public long fastCsv() throws IOException {
    try (CsvReader<Integer> records =
        CsvReader.builder().build(new FieldCounter(), new ByteArrayInputStream(bytes))) {
      return records.stream().filter(fields -> fields == WIDTH).count();
    }
  }

  private static final class FieldCounter extends AbstractBaseCsvCallbackHandler<Integer> {
    @Override
    protected Integer buildRecord() {
      return getFieldCount();
    }
  }
}
