package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileIO;
import java.net.URI;
import java.util.ServiceLoader;

/** Opens a bucket. The SDK is loaded only then. */
public final class S3Provider implements FileIO.Provider {
  /** For {@link ServiceLoader}. */
  public S3Provider() {}

  /** It leaves the work to Hadoop's connector, where that is present and alone knows a setting. */
  @Override
  public boolean opens(String scheme) {
    return (scheme.equals("s3") || scheme.equals("s3a"))
        && (getClass().getResource("/org/apache/hadoop/fs/s3a/S3AFileSystem.class") == null
            || S3Settings.areAllKnown());
  }

  @Override
  public FileIO open(URI root) {
    if (root.getRawAuthority() == null) {
      throw new BadInputException(root + " names no bucket; write it as s3://bucket/path");
    }
    return new S3FileIO(new Bucket(root.getRawAuthority(), S3Settings.of(root.getRawAuthority())));
  }
}
