package dev.divvy.s3.internal;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/**
 * Makes a client from Hadoop's settings and, where those are silent, from those of Amazon's tools.
 */
final class S3Clients {
  private static final int ATTEMPTS = 10;
  private static final Pattern AMAZON =
      Pattern.compile("https?://[\\w.-]+\\.amazonaws\\.com(\\.cn)?/?");

  private S3Clients() {}

  static S3Client create(S3Settings settings) {
    // The JDK would keep only five connections open. It reads this once.
    System.getProperties().putIfAbsent("http.maxConnections", "128");
    SdkHttpClient http =
        UrlConnectionHttpClient.builder()
            .connectionTimeout(Duration.ofSeconds(5))
            .socketTimeout(Duration.ofSeconds(60))
            .build();
    Region region = regionOf(settings);
    Optional<URI> endpoint =
        settings
            .get("endpoint")
            .filter(name -> !name.equals("s3.amazonaws.com"))
            .map(
                name ->
                    URI.create(
                        name.contains("://")
                            ? name
                            : (settings
                                        .get("connection.ssl.enabled")
                                        .map(Boolean::parseBoolean)
                                        .orElse(true)
                                    ? "https://"
                                    : "http://")
                                + name));
    List<String> endpoints =
        Stream.concat(endpoint.map(URI::toString).stream(), endpointsElsewhere()).toList();
    // Amazon's directory buckets refuse a bucket in the path.
    boolean isOtherStore = !endpoints.stream().allMatch(AMAZON.asMatchPredicate());
    BackoffStrategy backoff =
        BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofSeconds(5));
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClient(http)
            .region(region)
            .credentialsProvider(credentialsOf(settings, region, http))
            .crossRegionAccessEnabled(endpoints.isEmpty())
            .forcePathStyle(
                settings.get("path.style.access").map(Boolean::parseBoolean).orElse(isOtherStore))
            // Many stores lack the newer checksums, so each upload has an MD5 instead.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
            .overrideConfiguration(
                overrides -> {
                  overrides.retryStrategy(
                      AwsRetryStrategy.standardRetryStrategy().toBuilder()
                          .maxAttempts(ATTEMPTS)
                          .backoffStrategy(backoff)
                          .throttlingBackoffStrategy(backoff)
                          .retryOnException(
                              failure ->
                                  failure instanceof S3Exception refused
                                      && "ConditionalRequestConflict"
                                          .equals(refused.awsErrorDetails().errorCode()))
                          // An answer that was cut off in its middle reaches the parser as if it
                          // were whole.
                          .retryOnException(
                              failure -> failure.getCause() instanceof XMLStreamException)
                          .circuitBreakerEnabled(false)
                          .build());
                  settings
                      .get("requester.pays.enabled")
                      .filter(Boolean::parseBoolean)
                      .ifPresent(yes -> overrides.putHeader("x-amz-request-payer", "requester"));
                });
    endpoint.ifPresent(builder::endpointOverride);
    return builder.build();
  }

  /** A profile's section of services may name one too, so its name counts as one. */
  private static Stream<String> endpointsElsewhere() {
    return Stream.concat(
        Stream.of(
                System.getenv("AWS_ENDPOINT_URL_S3"),
                System.getenv("AWS_ENDPOINT_URL"),
                System.getProperty("aws.endpointUrlS3"),
                System.getProperty("aws.endpointUrl"))
            .filter(Objects::nonNull),
        ProfileFile.defaultProfileFile()
            .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
            .flatMap(
                profile -> profile.property("endpoint_url").or(() -> profile.property("services")))
            .stream());
  }

  /**
   * Without one, Amazon says where the bucket is. The SDK's own search would also wait for a
   * machine's metadata.
   */
  private static Region regionOf(S3Settings settings) {
    Optional<String> named =
        settings
            .get("endpoint.region")
            .or(
                () ->
                    settings
                        .get("endpoint")
                        .map(
                            Pattern.compile(".*\\b([a-z]{2}(-[a-z]+)+-\\d)\\b.*amazonaws\\.com.*")
                                ::matcher)
                        .filter(Matcher::matches)
                        .map(found -> found.group(1)));
    try {
      return named
          .map(Region::of)
          .orElseGet(
              () ->
                  new AwsRegionProviderChain(
                          new SystemSettingsRegionProvider(),
                          () -> Region.of(System.getenv("AWS_DEFAULT_REGION")),
                          new AwsProfileRegionProvider())
                      .getRegion());
    } catch (SdkClientException e) {
      return Region.US_EAST_1;
    }
  }

  private static AwsCredentialsProvider credentialsOf(
      S3Settings settings, Region region, SdkHttpClient http) {
    if (settings.login != null) {
      return settings.login;
    }
    AwsCredentialsProvider own = ownCredentialsOf(settings, region, http);
    return settings.get(CatalogSettings.REMOTE_SIGNING).filter(Boolean::parseBoolean).isPresent()
        ? CatalogSettings.inPlaceOfRemoteSigning(own)
        : own;
  }

  private static AwsCredentialsProvider ownCredentialsOf(
      S3Settings settings, Region region, SdkHttpClient http) {
    String provider = settings.get("aws.credentials.provider").orElse("");
    if (provider.endsWith("AnonymousAWSCredentialsProvider") && !provider.contains(",")) {
      return AnonymousCredentialsProvider.create();
    }
    AwsCredentialsProvider own =
        settings
            .get("access.key")
            .flatMap(
                key ->
                    settings
                        .get("secret.key")
                        .<AwsCredentialsProvider>map(
                            secret ->
                                StaticCredentialsProvider.create(
                                    settings
                                        .get("session.token")
                                        .<AwsCredentials>map(
                                            token ->
                                                AwsSessionCredentials.create(key, secret, token))
                                        .orElse(AwsBasicCredentials.create(key, secret)))))
            .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    Optional<String> role =
        settings.get("assumed.role.arn").filter(any -> provider.contains("AssumedRole"));
    if (role.isEmpty()) {
      return own;
    }
    StsClientBuilder sts =
        StsClient.builder()
            .httpClient(http)
            .region(settings.get("assumed.role.sts.endpoint.region").map(Region::of).orElse(region))
            .credentialsProvider(own);
    settings
        .get("assumed.role.sts.endpoint")
        .ifPresent(
            name ->
                sts.endpointOverride(URI.create(name.contains("://") ? name : "https://" + name)));
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(sts.build())
        .refreshRequest(
            request ->
                request
                    .roleArn(role.get())
                    .roleSessionName(settings.get("assumed.role.session.name").orElse("divvy"))
                    .externalId(settings.get("assumed.role.external.id").orElse(null))
                    .policy(settings.get("assumed.role.policy").orElse(null)))
        .build();
  }
}
