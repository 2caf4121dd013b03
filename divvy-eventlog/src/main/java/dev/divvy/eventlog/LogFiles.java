package dev.divvy.eventlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.ning.compress.lzf.LZFInputStream;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.xerial.snappy.SnappyInputStream;

/** Finds the files of a log, and decompresses each by what its first bytes say. */
final class LogFiles {
  private static final Pattern ROLLED = Pattern.compile("events_(\\d{1,18})_.*");

  /** Databricks puts the time into the name of each part but the last. */
  private static final Pattern DATED =
      Pattern.compile(
          "eventlog(-\\d{4}-\\d\\d-\\d\\d--\\d\\d-\\d\\d)?(\\.(gz|zstd|lz4|lzf|snappy))?");

  interface Reader {
    /** Returns whether the next file is wanted too. */
    boolean read(InputStream lines) throws IOException;
  }

  private LogFiles() {}

  /** In the order of their events. */
  static List<InputFile> of(String name) {
    List<InputFile> all = Listing.of(List.of(name)).files();
    List<InputFile> rolled =
        all.stream()
            .filter(file -> placeOf(file.fileName()).isPresent())
            .sorted(Comparator.comparingLong(file -> placeOf(file.fileName()).orElseThrow()))
            .toList();
    // Spark keeps one file of status beside its parts.
    int others = rolled.isEmpty() || rolled.get(0).fileName().startsWith("events_") ? 1 : 0;
    if (all.isEmpty()
        || all.size() > rolled.size() + others
        || rolled.stream().map(InputFile::folders).distinct().count() > 1) {
      throw new BadInputException(
          name
              + (all.isEmpty() ? " holds no event log" : " holds more than one application's log")
              + "; name one file of spark.eventLog.dir, or the folder of one rolling log");
    }
    // A compacted file stands for all before it.
    int first =
        IntStream.range(0, rolled.size())
            .filter(i -> rolled.get(i).fileName().endsWith(".compact"))
            .max()
            .orElse(0);
    return rolled.isEmpty() ? all : rolled.subList(first, rolled.size());
  }

  /** A number that orders the parts of a rolling log; none for any other file. */
  private static OptionalLong placeOf(String fileName) {
    Matcher spark = ROLLED.matcher(fileName);
    Matcher databricks = DATED.matcher(fileName);
    if (spark.matches()) {
      return OptionalLong.of(Long.parseLong(spark.group(1)));
    } else if (!databricks.matches()) {
      return OptionalLong.empty();
    }
    String time = databricks.group(1);
    return OptionalLong.of(time == null ? Long.MAX_VALUE : Long.parseLong(time.replace("-", "")));
  }

  /** A failure of the storage is thrown unchecked, so that it is not taken for a cut. */
  static InputStream open(InputFile file) throws IOException {
    return new ProxyInputStream(file.openStream()) {
      @Override
      protected void handleIOException(IOException e) {
        throw file.cannotRead(e);
      }
    };
  }

  /** A ZIP file is what the History Server gives as a download. */
  static boolean read(InputStream raw, String name, Reader reader) throws IOException {
    InputStream in = new BufferedInputStream(CloseShieldInputStream.wrap(raw), 1 << 16);
    in.mark(8);
    String start = new String(in.readNBytes(8), ISO_8859_1);
    in.reset();
    if (start.startsWith("PK\3\4")) {
      ZipInputStream entries = new ZipInputStream(in);
      boolean wantsMore = true;
      long last = 0;
      for (ZipEntry entry; wantsMore && (entry = entries.getNextEntry()) != null; ) {
        long number =
            placeOf(entry.getName().substring(entry.getName().lastIndexOf('/') + 1)).orElse(last);
        if (number < last) {
          throw new BadInputException(
              name
                  + " holds several logs, or its files are out of order; unpack it, and name one log");
        }
        last = number;
        wantsMore = read(entries, name, reader);
      }
      return wantsMore;
    }
    try (InputStream lines = decompressed(start, in)) {
      return reader.read(lines);
    }
  }

  private static InputStream decompressed(String start, InputStream in) throws IOException {
    if (start.startsWith("(\265/\375")) {
      return new ZstdInputStreamNoFinalizer(in);
    } else if (start.startsWith("LZ4Block")) {
      return LZ4BlockInputStream.newBuilder().withStopOnEmptyBlock(false).build(in);
    } else if (start.startsWith("\202SNAPPY")) {
      return new SnappyInputStream(in);
    } else if (start.startsWith("ZV")) {
      return new LZFInputStream(in);
    }
    return start.startsWith("\37\213") ? new GZIPInputStream(in, 1 << 16) : in;
  }
}
