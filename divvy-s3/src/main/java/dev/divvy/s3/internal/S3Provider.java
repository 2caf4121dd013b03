package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileIO;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Opens a bucket. The SDK is loaded only then. */
public final class S3Provider implements FileIO.Provider {
  /** For {@link ServiceLoader}. */
  public S3Provider() {}

  /** It leaves the work to Hadoop's connector, where that is present and alone knows a setting. */
  @Override
  public boolean opens(String scheme) {
    return isS3(scheme)
        && (getClass().getResource("/org/apache/hadoop/fs/s3a/S3AFileSystem.class") == null
            || S3Settings.areAllKnown());
  }

  private static boolean isS3(String scheme) {
    return scheme.equals("s3") || scheme.equals("s3a");
  }

  @Override
  public FileIO open(URI root) {
    return new S3FileIO(new Bucket(bucketOf(root), S3Settings.of(bucketOf(root))));
  }

  /**
   * A catalog's credentials and encryption always go to Divvy's own client, as Hadoop's cannot take
   * them.
   */
  @Override
  public Optional<FileIO> open(URI root, Supplier<Map<String, String>> granted) {
    if (!isS3(root.getScheme())
        || !(CatalogSettings.hasLogin(granted.get())
            || CatalogSettings.encrypts(granted.get())
            || opens(root.getScheme()))) {
      return Optional.empty();
    }
    return Optional.of(
        new S3FileIO(new Bucket(bucketOf(root), CatalogSettings.of(bucketOf(root), granted))));
  }

  private static String bucketOf(URI root) {
    if (root.getRawAuthority() == null) {
      throw new BadInputException(root + " names no bucket; write it as s3://bucket/path");
    }
    return root.getRawAuthority();
  }
}
