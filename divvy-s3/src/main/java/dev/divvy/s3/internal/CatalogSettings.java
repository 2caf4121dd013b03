package dev.divvy.s3.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.core.exception.SdkClientException;

/** Lays the properties that an Iceberg catalog has for S3 over the user's own settings. */
final class CatalogSettings {
  static final String REMOTE_SIGNING = "s3.remote-signing-enabled";
  private static final String KEY = "s3.access-key-id";
  private static final String SECRET = "s3.secret-access-key";

  /** Hadoop's name for each of Iceberg's. */
  private static final Map<String, String> NAMES =
      Map.of(
          "s3.endpoint", "endpoint",
          "s3.region", "endpoint.region",
          "s3.path-style-access", "path.style.access",
          "s3.acl", "acl.default",
          "s3.write.storage-class", "create.storage.class");

  private static final Map<String, String> ENCRYPTIONS =
      Map.of("s3", "AES256", "kms", "SSE-KMS", "dsse-kms", "DSSE-KMS");

  private CatalogSettings() {}

  static boolean hasLogin(Map<String, String> catalog) {
    return catalog.containsKey(KEY) && catalog.containsKey(SECRET);
  }

  static boolean encrypts(Map<String, String> catalog) {
    return !catalog.getOrDefault("s3.sse.type", "none").equalsIgnoreCase("none");
  }

  static S3Settings of(String bucket, Supplier<Map<String, String>> granted) {
    Map<String, String> catalog = granted.get();
    Map<String, String> values = S3Settings.valuesFor(bucket);
    catalog.forEach(
        (name, value) -> {
          if (NAMES.containsKey(name)) {
            values.put(NAMES.get(name), value);
          }
        });
    encrypt(catalog, values);
    if (!hasLogin(catalog)) {
      values.put(REMOTE_SIGNING, catalog.getOrDefault(REMOTE_SIGNING, "false"));
      return new S3Settings(values);
    }
    // The user's way to log in is not used, so it need not be one that Divvy knows.
    values.keySet().removeIf(name -> name.matches(".*(credential|delegation|sign).*"));
    return new S3Settings(values, () -> credentialsOf(granted));
  }

  private static void encrypt(Map<String, String> catalog, Map<String, String> values) {
    String type = catalog.getOrDefault("s3.sse.type", "none").toLowerCase(Locale.ROOT);
    if (!encrypts(catalog)) {
      return;
    } else if (!ENCRYPTIONS.containsKey(type)) {
      throw new BadInputException(
          "the catalog sets s3.sse.type to '"
              + type
              + "', and Divvy's S3 client knows only s3, kms and dsse-kms; use the engine that writes the table");
    }
    values.keySet().removeIf(name -> name.contains("encryption"));
    values.put("encryption.algorithm", ENCRYPTIONS.get(type));
    if (!type.equals("s3") && catalog.containsKey("s3.sse.key")) {
      values.put("encryption.key", catalog.get("s3.sse.key"));
    }
  }

  private static AwsCredentials credentialsOf(Supplier<Map<String, String>> granted) {
    try {
      Map<String, String> now = granted.get();
      String token = now.get("s3.session-token");
      return token == null
          ? AwsBasicCredentials.create(now.get(KEY), now.get(SECRET))
          : AwsSessionCredentials.create(now.get(KEY), now.get(SECRET), token);
    } catch (UncheckedIOException e) {
      throw SdkClientException.create(
          e.getMessage() + ": " + requireNonNull(e.getCause()).getMessage());
    }
  }

  /** The user's own credentials serve where a catalog would sign each request, if there are any. */
  static AwsCredentialsProvider inPlaceOfRemoteSigning(AwsCredentialsProvider own) {
    try {
      own.resolveCredentials();
      return own;
    } catch (SdkClientException e) {
      throw new BadInputException(
          "the catalog asks for remote signing, which Divvy does not support; have it vend credentials, or give your own in AWS_PROFILE, or in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
  }
}
