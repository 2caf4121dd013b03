package dev.divvy.connectors;

import static dev.divvy.connectors.StorageContract.KEY;
import static dev.divvy.connectors.StorageContract.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** S3Proxy in a process of its own, on 127.0.0.1. It starts with one bucket, named "bucket". */
final class S3Server implements AutoCloseable {
  final String endpoint;
  final S3Client client;
  private final Process server;

  /** S3Proxy cannot check the signatures that a directory bucket gets. */
  S3Server(Path folder, boolean checksSignatures) throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      endpoint = "http://127.0.0.1:" + free.getLocalPort();
    }
    Path settings =
        Files.write(
            folder.resolve("settings"),
            List.of(
                "s3proxy.endpoint=" + endpoint,
                "s3proxy.authorization=" + (checksSignatures ? "aws-v2-or-v4" : "none"),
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
            .disableS3ExpressSessionAuth(true)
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

  /** Those of Hadoop that lead to the server, or to a relay before it. */
  static Map<String, String> settings(String endpoint, String secret) {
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
  public void close() {
    server.destroyForcibly();
  }
}
