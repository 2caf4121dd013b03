package dev.divvy.table.hadoop;

import dev.divvy.error.BadInputException;
import dev.divvy.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Objects;
import java.util.ServiceLoader;

/** Opens a Hadoop file system, or says how to add what that takes. */
public final class HadoopStorage implements Storage {
  /** For {@link ServiceLoader}. */
  public HadoopStorage() {}

  @Override
  public Path root(URI location) {
    String scheme = location.getScheme().equals("s3") ? "s3a" : location.getScheme();
    try {
      return HadoopFileSystem.of(scheme, Objects.requireNonNullElse(location.getRawAuthority(), ""))
          .getPath("/");
    } catch (NoClassDefFoundError | ClassNotFoundException e) {
      throw new BadInputException(
          "there is no connector for "
              + scheme
              + "://; add it with "
              + (scheme.equals("s3a")
                  ? "'mvn -f connectors -Ps3 package'"
                  : "'mvn -f connectors package'")
              + " in Divvy's folder, or on Spark with --packages",
          e);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open " + location, e);
    }
  }
}
