package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Run.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** S3Proxy in a process of its own, on 127.0.0.1. */
class S3IT extends StorageContract {
  private static Process server;
  private static String endpoint;
  private static S3Client client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      endpoint = "http://127.0.0.1:" + free.getLocalPort();
    }
    Path settings =
        Files.write(
            folder.resolve("settings"),
            List.of(
                "s3proxy.endpoint=" + endpoint,
                "s3proxy.authorization=aws-v2-or-v4",
                "s3proxy.identity=" + KEY,
                "s3proxy.credential=" + SECRET,
                "s3proxy.ignore-unknown-headers=true",
                "jclouds.provider=transient",
                "jclouds.identity=none",
                "jclouds.credential=none"));
    Path log = folder.resolve("log");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    server =
        new ProcessBuilder(
                java,
                "-cp",
                "target/s3proxy.jar",
                "org.gaul.s3proxy.Main",
                "--properties",
                settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    for (int wait = 0;
        wait < 600 && server.isAlive() && !listens(URI.create(endpoint).getPort());
        wait++) {
      Thread.sleep(100);
    }
    assertThat(server.isAlive()).as(Files.readString(log)).isTrue();
    client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint))
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(KEY, SECRET)))
            .forcePathStyle(true)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .build();
    client.createBucket(request -> request.bucket("bucket"));
  }

  private static boolean listens(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  @AfterAll
  static void stop() {
    server.destroyForcibly();
  }

  @Test
  void refusesToCompactInPlace() throws Exception {
    put("small/1.csv", rows(0, 1));
    put("small/2.csv", rows(1, 2));

    Result result = divvy("rebalance", "s3://bucket/small", "--in-place", "--min-age", "0");

    assertThat(result.code()).as(result.text()).isEqualTo(2);
    assertThat(filesUnder("small")).containsExactly("1.csv", "2.csv");
  }

  @Test
  void doesNotRepeatACredential() throws Exception {
    Result result = divvy("inspect", "s3a://" + KEY + ":" + SECRET + "@bucket/small", "--json");

    assertThat(result.code()).isEqualTo(2);
    assertThat(result.text()).contains("password").doesNotContain(SECRET);
  }

  @Test
  void doesNotRepeatAWrongCredential() throws Exception {
    Map<String, String> wrong = settings(endpoint, SECRET + "-mistyped");

    Result result = start(wrong, "inspect", uri("small"), "--json", "--verbose").finish();

    assertThat(result.code()).as(result.text()).isEqualTo(3);
    assertThat(result.text().lines().findFirst().orElseThrow()).contains("403");
    assertThat(result.text()).doesNotContain(SECRET, KEY);
  }

  @Test
  void leavesNothingWhenAnUploadIsRefused() throws Exception {
    try (RefusingRelay relay = new RefusingRelay(endpoint, "PUT \\S+\\.staged ", 2)) {
      assertRefusedHalfway("upload", settings(relay.endpoint(), SECRET), RefusingRelay.REASON);
    }
  }

  @Test
  void removesWhatItPublishedWhenACopyIsRefused() throws Exception {
    try (RefusingRelay relay = new RefusingRelay(endpoint, "PUT \\S+/out/part-", 2)) {
      assertRefusedHalfway("copy", settings(relay.endpoint(), SECRET), RefusingRelay.REASON);
    }
  }

  @Override
  String uri(String path) {
    return "s3a://bucket/" + path;
  }

  @Override
  Map<String, String> settings() {
    return settings(endpoint, SECRET);
  }

  private static Map<String, String> settings(String endpoint, String secret) {
    return Map.of(
        "fs.s3a.endpoint",
        endpoint,
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key",
        KEY,
        "fs.s3a.secret.key",
        secret);
  }

  @Override
  String get(String path) {
    return client.getObjectAsBytes(request -> request.bucket("bucket").key(path)).asUtf8String();
  }

  @Override
  void put(String path, String text) {
    client.putObject(
        request -> request.bucket("bucket").key(path), RequestBody.fromString(text, UTF_8));
  }

  @Override
  List<String> filesUnder(String folder) {
    return client
        .listObjectsV2Paginator(request -> request.bucket("bucket").prefix(folder + "/"))
        .contents()
        .stream()
        .filter(object -> !object.key().endsWith("/"))
        .map(object -> object.key().replaceFirst(".*/", ""))
        .toList();
  }
}
