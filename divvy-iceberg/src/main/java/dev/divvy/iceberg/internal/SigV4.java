package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decides whether requests to a REST catalog are signed as Amazon's services want them. */
final class SigV4 {
  /** The service and the region, also of a private endpoint. */
  private static final Pattern AMAZON =
      Pattern.compile(
          "https://(?:vpce-[a-z0-9-]+\\.)?(glue|s3tables)(?:-fips)?\\.([a-z0-9-]+)\\.(?:vpce\\.)?(?:amazonaws\\.com(?:\\.cn)?|api\\.aws)(?::443)?(?:/.*)?");

  private SigV4() {}

  /** Adds what the URL tells, or what a service's name implies, to the user's properties. */
  static void addDefaults(Map<String, String> properties) {
    Matcher amazon = AMAZON.matcher(properties.getOrDefault("uri", ""));
    if (amazon.matches()) {
      properties.putIfAbsent("rest.signing-name", amazon.group(1));
      properties.putIfAbsent("rest.signing-region", amazon.group(2));
    }
    if (properties.containsKey("rest.signing-name")
        && !properties.containsKey("rest.sigv4-enabled")) {
      properties.putIfAbsent("rest.auth.type", "sigv4");
    }
    if ("s3tables".equals(properties.get("rest.signing-name"))
        && !properties.containsKey("warehouse")) {
      throw new BadInputException(
          "S3 Tables needs the ARN of a table bucket; give it in "
              + Catalogs.VARIABLE_PREFIX
              + "WAREHOUSE");
    }
  }

  /**
   * Explains a failure of the signer, or is empty for any other. This module does not link against
   * Amazon's SDK, which is there only with {@code divvy-s3}.
   */
  static Optional<String> explain(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof NoClassDefFoundError
        ? message.contains("awssdk")
        : message.matches("(?s)Cannot initialize AuthManager.*SigV4.*")) {
      return Optional.of("its requests have to be signed; put divvy-s3 on the class path");
    } else if (!failure.getClass().getName().contains(".awssdk.")) {
      return Optional.empty();
    } else if (message.startsWith("Unable to load credentials")) {
      return Optional.of(
          "no credentials were found to sign its requests; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    return Optional.of(
        message.startsWith("Unable to load region")
            ? "no region was found to sign its requests; set AWS_REGION"
            : "its requests cannot be signed: " + message);
  }
}
