package dev.divvy.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What the figures were taken on. */
final class Machine {
  private static final double GB = 1 << 30;

  private Machine() {}

  /** The hardware and the versions, as two items of a Markdown list. */
  static String description() throws IOException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        """
        - %s, %d cores, %.0f GB, %s %s
        - %s, Java %s
        """,
        processor(),
        system.getAvailableProcessors(),
        system.getTotalMemorySize() / GB,
        system.getName(),
        system.getVersion(),
        Resources.toString(Resources.getResource(Machine.class, "versions.txt"), UTF_8).strip(),
        Runtime.version());
  }

  private static String processor() throws IOException {
    Path cpuInfo = Path.of("/proc/cpuinfo");
    List<String> lines = Files.exists(cpuInfo) ? Files.readAllLines(cpuInfo) : List.of();
    return lines.stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse(System.getProperty("os.arch"));
  }
}
