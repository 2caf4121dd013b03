package dev.divvy.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.divvy.iceberg.Front.Answer;
import dev.divvy.iceberg.Front.Request;
import dev.divvy.iceberg.Front.Signer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.s3.S3FileIO;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * A REST catalog that vends credentials, and an S3 that lets each key reach only its own prefix.
 * Behind them are Iceberg's own servlet, and S3Proxy in a process of its own.
 */
public final class Deployment {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern LISTED = Pattern.compile("(?:^|&)prefix=([^&]*)");

  /** A request that has reached S3, with the path or the listed prefix that it is about. */
  record Seen(Signer signer, String path, Request request, boolean wasAllowed) {}

  /** The prefix that each key may reach, such as {@code lake/landing/}. */
  final Map<String, String> rights = new ConcurrentHashMap<>();

  final Queue<Seen> seen = new ConcurrentLinkedQueue<>();

  /** What a table's answer gains, by the table's location, if the client asks for credentials. */
  volatile Function<String, Map<String, Object>> vending = location -> Map.of();

  /** What the catalog and S3 do before all that. */
  volatile Front.Handler beforeCatalog = (request, server) -> server.call();

  volatile Front.Handler beforeStore = (request, server) -> server.call();

  final S3Client admin;
  final RestCatalogServer rest;
  final Front store;
  final Front catalog;
  private final Process s3proxy;

  Deployment(Path folder) throws Exception {
    int port = freePort();
    String endpoint = "http://127.0.0.1:" + port;
    Path settings =
        Files.write(
            folder.resolve("settings"),
            List.of(
                "s3proxy.endpoint=" + endpoint,
                "s3proxy.authorization=none",
                "s3proxy.ignore-unknown-headers=true",
                "jclouds.provider=transient",
                "jclouds.identity=none",
                "jclouds.credential=none"));
    Path log = folder.resolve("log");
    s3proxy =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "target/s3proxy.jar",
                "org.gaul.s3proxy.Main",
                "--properties",
                settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(s3proxy::destroyForcibly));
    admin =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint))
            .region(Region.US_EAST_1)
            .credentialsProvider(AnonymousCredentialsProvider.create())
            .forcePathStyle(true)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .build();
    rest = new RestCatalogServer(folder, "s3://lake/warehouse", new S3FileIO(() -> admin));
    store =
        new Front(
            endpoint,
            (request, server) -> beforeStore.handle(request, () -> guard(request, server)));
    catalog =
        new Front(
            rest.uri(),
            (request, server) -> beforeCatalog.handle(request, () -> vend(request, server)));
    for (int wait = 0; wait < 600 && s3proxy.isAlive() && !listens(port); wait++) {
      Thread.sleep(100);
    }
    assertThat(s3proxy.isAlive()).as(Files.readString(log)).isTrue();
    admin.createBucket(request -> request.bucket("lake"));
  }

  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  /** Iceberg's properties for a temporary key, which from now on reaches a folder. */
  Map<String, String> issue(String key, String folder) {
    rights.put(key, folder.substring("s3://".length()) + "/");
    return new HashMap<>(
        Map.of(
            "s3.access-key-id",
            key,
            "s3.secret-access-key",
            Front.secretOf(key),
            "s3.session-token",
            "dummy-token-of-" + key));
  }

  private Answer guard(Request request, Callable<Answer> server) throws Exception {
    Optional<Signer> signer = request.signer();
    if (signer.isEmpty()) {
      return new Answer(403, "<Error><Code>SignatureDoesNotMatch</Code></Error>");
    }
    String key = signer.get().key();
    Matcher listed = LISTED.matcher(String.valueOf(request.uri().getQuery()));
    String path =
        request.uri().getPath().substring(1) + (listed.find() ? "/" + listed.group(1) : "");
    boolean isAllowed =
        rights.containsKey(key)
            && (path + "/").startsWith(rights.get(key))
            && request
                .header("x-amz-security-token")
                .equals(key.equals("user") ? "" : "dummy-token-of-" + key);
    seen.add(new Seen(signer.get(), path, request, isAllowed));
    return isAllowed ? server.call() : new Answer(403, "<Error><Code>AccessDenied</Code></Error>");
  }

  private Answer vend(Request request, Callable<Answer> server) throws Exception {
    Answer answer = server.call();
    JsonNode body = JSON.readTree(answer.body());
    if (!body.has("metadata")
        || !request.header("X-Iceberg-Access-Delegation").equals("vended-credentials")
        || new String(request.body(), UTF_8).contains("\"updates\"")) {
      return answer;
    }
    ObjectNode more =
        JSON.valueToTree(vending.apply(body.get("metadata").get("location").asText()));
    return new Answer(answer.status(), ((ObjectNode) body).setAll(more).toString());
  }

  static Map<String, Object> credential(String prefix, Map<String, String> config) {
    return Map.of("prefix", prefix, "config", config);
  }

  static Answer json(Object body) {
    return new Answer(200, JSON.valueToTree(body).toString());
  }

  static Answer refusal(int status, String message) {
    return new Answer(
        status,
        JSON.valueToTree(
                Map.of("error", Map.of("code", status, "type", "Refused", "message", message)))
            .toString());
  }

  /**
   * For the test on Spark: takes a folder, prints the catalog's URL, and serves until its input
   * ends. It wants signatures, and vends only credentials that have to be renewed first.
   */
  public static void main(String[] args) throws Exception {
    Deployment lake = new Deployment(Path.of(args[0]));
    Map<String, String> expired = lake.issue("expired", "s3://nothing");
    expired.put("s3.session-token-expires-at-ms", "1000");
    Map<String, String> config =
        Map.of(
            "s3.endpoint", lake.store.uri(),
            "client.region", "us-east-1",
            "client.refresh-credentials-endpoint", "v1/renew");
    lake.vending =
        location ->
            Map.of("config", config, "storage-credentials", List.of(credential("s3", expired)));
    Answer renewed =
        json(
            Map.of(
                "storage-credentials",
                List.of(credential("s3", lake.issue("renewed", "s3://lake")))));
    lake.beforeCatalog =
        (request, server) ->
            request.signer().isEmpty()
                ? refusal(403, "not signed")
                : request.uri().getPath().equals("/v1/renew") ? renewed : server.call();
    System.out.println(lake.catalog.uri());
    System.in.transferTo(OutputStream.nullOutputStream());
    lake.stop();
  }

  void stop() throws Exception {
    s3proxy.destroyForcibly();
    catalog.close();
    store.close();
    rest.server.stop();
    rest.catalog.close();
  }
}
