package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Location;
import dev.divvy.report.HtmlPage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file that {@code --report} names. It replaces an earlier report, and nothing else. */
final class ReportFile {
  private final String name;
  private final Path path;

  /** Checks the name now, so that a long job does not end in a refusal. */
  ReportFile(String name) {
    this.name = name;
    this.path = Location.of(name).toPath();
    if (!name.matches("(?is).+\\.html?")) {
      throw new UsageException(
          "--report writes a web page, and " + name + " is not named like one; end it in .html");
    } else if (Files.exists(path) && !isReport()) {
      throw new UsageException(
          name + " exists, and is not a Divvy report; remove it, or give --report another name");
    } else if (!Files.isDirectory(requireNonNull(path.getParent()))) {
      throw new UsageException(
          "the folder of "
              + name
              + " does not exist; give --report a name in one that does, outside the output");
    }
  }

  private boolean isReport() {
    if (!Files.isRegularFile(path)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(path)) {
      return HtmlPage.START.startsWith(new String(in.readNBytes(HtmlPage.START.length()), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + name, e);
    }
  }

  void write(HtmlPage page) {
    try {
      Files.write(path, page.toHtml().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(
          "the work is done, but its report cannot be written to " + name, e);
    }
  }
}
