package dev.divvy.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** The parts of the build's JDK that the command needs, and the platform that they run on. */
record JavaRuntime(List<Member> files, String platform) {
  /** The launcher looks for this folder beside its own. */
  static final String FOLDER = "runtime";

  /**
   * Those that jdeps finds in the command's jars and in Hadoop's client, but for Hadoop's servers
   * and build tools, and those that are found by name. Divvy asks for no locale but English, so
   * jdk.localedata is left out.
   */
  private static final List<String> MODULES =
      List.of(
          "java.desktop", // Only for java.beans, which Hadoop's settings and Jackson use.
          "java.logging",
          "java.management",
          "java.naming",
          "java.rmi",
          "java.scripting",
          "java.security.jgss",
          "java.security.sasl",
          "java.sql",
          "java.xml",
          "jdk.httpserver", // The class-data archive is trained against a stand-in for S3.
          "jdk.net",
          "jdk.unsupported",
          // No class links against the rest.
          "jdk.charsets", // --encoding
          "jdk.crypto.ec", // TLS
          "jdk.management", // the memory and load of the machine
          "jdk.naming.dns", // Hadoop's and Kerberos's look-ups of hosts
          "jdk.security.auth", // Hadoop's login
          "jdk.security.jgss"); // SASL with Kerberos

  /** Makes it in a folder, whose old content is deleted. */
  static JavaRuntime link(Path folder) throws IOException, InterruptedException {
    if (Files.exists(folder)) {
      PathUtils.deleteDirectory(folder);
    }
    run(
        Path.of(System.getProperty("java.home"), "bin", "jlink").toString(),
        "--add-modules=" + String.join(",", MODULES),
        // The code for windows, fonts and sound would need system libraries that servers lack.
        "--exclude-files=/java.desktop/lib/**,/java.desktop/bin/**",
        "--strip-java-debug-attributes",
        "--no-header-files",
        "--no-man-pages",
        "--output=" + folder);
    // The JDK's own class-data archive serves where the launcher cannot keep Divvy's.
    run(folder.resolve("bin/java").toString(), "-Xshare:dump");
    Files.writeString(folder.resolve("NOTICE"), notice());
    List<Member> files = Member.allIn(folder);
    return new JavaRuntime(files, PlatformTag.of(files));
  }

  private static String notice() {
    return """
        This folder holds modules of OpenJDK %s, as built by %s.
        They are under version 2 of the GNU General Public License, with the Classpath Exception.
        The folder legal has that licence, and those of the other works that they contain.
        Their source code is published by that vendor, at %s
        """
        .formatted(
            System.getProperty("java.runtime.version"),
            System.getProperty("java.vendor"),
            System.getProperty("java.vendor.url"));
  }

  private static void run(String... command) throws IOException, InterruptedException {
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException(
          "the runtime cannot be made with " + command[0] + "; build with a whole JDK 17");
    }
  }
}
