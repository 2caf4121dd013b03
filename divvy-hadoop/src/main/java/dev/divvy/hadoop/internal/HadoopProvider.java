package dev.divvy.hadoop.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileIO;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import java.util.ServiceLoader;

/** Opens a Hadoop file system, or says how to add what that takes. */
public final class HadoopProvider implements FileIO.Provider {
  /** For {@link ServiceLoader}. */
  public HadoopProvider() {}

  @Override
  public boolean opens(String scheme) {
    return true;
  }

  @Override
  public boolean isFallback() {
    return true;
  }

  @Override
  public FileIO open(URI root) throws IOException {
    String scheme = root.getScheme().equals("s3") ? "s3a" : root.getScheme();
    try {
      return HadoopFileIO.open(
          scheme + "://" + Objects.requireNonNullElse(root.getRawAuthority(), ""));
    } catch (NoClassDefFoundError | ClassNotFoundException e) {
      throw new BadInputException(
          "there is no connector for " + scheme + "://; " + remedy(scheme), e);
    }
  }

  private static String remedy(String scheme) {
    String launcher = System.getProperty("divvy.command");
    if (scheme.equals("s3a")) {
      return "put divvy-s3 on the class path";
    } else if (!scheme.matches("(s?web)?hdfs|viewfs")) {
      return "check its spelling, or put its Hadoop connector on the class path";
    }
    return launcher != null
        ? "add it with: " + quoted(launcher) + " --add-connector hdfs"
        : "put hadoop-client-api and hadoop-client-runtime on the class path";
  }

  private static String quoted(String word) {
    if (File.separatorChar == '\\') {
      return '"' + word + '"';
    }
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
