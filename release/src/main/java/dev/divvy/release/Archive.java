package dev.divvy.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Packs the archive for one platform, which is the portable one with a runtime. */
final class Archive {
  private static final int BUFFER_BYTES = 1 << 16;

  private Archive() {}

  static Path pack(Build build, JavaRuntime runtime, Path folder) throws IOException {
    String top = "divvy-" + build.version();
    Path archive = folder.resolve(top + "-" + runtime.platform() + ".tar.gz");
    try (var in =
            new TarArchiveInputStream(
                new GZIPInputStream(Files.newInputStream(build.archive()), BUFFER_BYTES));
        var out =
            new TarArchiveOutputStream(
                new GZIPOutputStream(Files.newOutputStream(archive), BUFFER_BYTES))) {
      out.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (var entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        out.putArchiveEntry(entry);
        in.transferTo(out);
        out.closeArchiveEntry();
      }
      for (Member file : runtime.files()) {
        var entry = new TarArchiveEntry(file.under(top + "/" + JavaRuntime.FOLDER).name());
        entry.setMode(file.mode());
        entry.setSize(file.bytes().length);
        out.putArchiveEntry(entry);
        out.write(file.bytes());
        out.closeArchiveEntry();
      }
    }
    return archive;
  }
}
