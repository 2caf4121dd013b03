package dev.divvy.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Stands on 127.0.0.1 before a server, and checks or changes what passes. */
final class Front implements AutoCloseable {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Pattern SIGNED =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=([^/]+)/(\\S+), SignedHeaders=(\\S+), Signature=(\\w+)");

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** Who has signed a request, and for what. */
  record Signer(String key, String region, String service) {}

  /** The secret of a key, as every server of these tests knows it. */
  static String secretOf(String key) {
    return "dummy-secret-of-" + key;
  }

  @SuppressWarnings("ArrayRecordComponent") // Nothing compares them.
  record Request(String method, URI uri, Headers headers, byte[] body) {
    String header(String name) {
      return Objects.requireNonNullElse(headers.getFirst(name), "");
    }

    /** Works the signature out by Amazon's specification, and is empty unless it matches. */
    Optional<Signer> signer() throws GeneralSecurityException {
      Matcher signed = SIGNED.matcher(header("Authorization"));
      if (!signed.matches()) {
        return Optional.empty();
      }
      String[] scope = signed.group(2).split("/", -1);
      boolean isS3 = scope[2].equals("s3");
      String canonical =
          String.join(
              "\n",
              method,
              isS3
                  ? uri.getRawPath()
                  : URLEncoder.encode(uri.getRawPath(), UTF_8).replace("%2F", "/"),
              Stream.ofNullable(uri.getRawQuery())
                  .flatMap(query -> Stream.of(query.split("&", -1)))
                  .map(pair -> pair.contains("=") ? pair : pair + "=")
                  .sorted()
                  .collect(Collectors.joining("&")),
              Stream.of(signed.group(3).split(";", -1))
                  .map(name -> name + ":" + header(name) + "\n")
                  .collect(Collectors.joining()),
              signed.group(3),
              isS3 ? header("x-amz-content-sha256") : sha256(body));
      byte[] key = ("AWS4" + secretOf(signed.group(1))).getBytes(UTF_8);
      for (String part : scope) {
        key = hmac(key, part);
      }
      String text =
          String.join(
              "\n",
              "AWS4-HMAC-SHA256",
              header("x-amz-date"),
              signed.group(2),
              sha256(canonical.getBytes(UTF_8)));
      return HexFormat.of().formatHex(hmac(key, text)).equals(signed.group(4))
          ? Optional.of(new Signer(signed.group(1), scope[1], scope[2]))
          : Optional.empty();
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Nothing compares them.
  record Answer(int status, Map<String, List<String>> headers, byte[] body) {
    Answer(int status, String body) {
      this(status, Map.of(), body.getBytes(UTF_8));
    }
  }

  interface Handler {
    Answer handle(Request request, Callable<Answer> server) throws Exception;
  }

  private final HttpServer listener =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Front(String server, Handler handler) throws IOException {
    listener.setExecutor(threads);
    listener.createContext(
        "/",
        exchange -> {
          try (exchange) {
            Request request =
                new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI(),
                    exchange.getRequestHeaders(),
                    exchange.getRequestBody().readAllBytes());
            send(handler.handle(request, () -> pass(request, server)), exchange);
          } catch (Exception e) {
            throw new IOException(e);
          }
        });
    listener.start();
  }

  String uri() {
    return "http://127.0.0.1:" + listener.getAddress().getPort();
  }

  private static Answer pass(Request request, String server) throws Exception {
    HttpRequest.Builder passed =
        HttpRequest.newBuilder(URI.create(server).resolve(request.uri()))
            .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(request.body()));
    for (String name : request.headers().keySet()) {
      if (name.matches(
          "(?i)range|content-(md5|type)|if-.*|x-amz-(meta|checksum|sdk-checksum)-.*")) {
        passed.header(name, request.header(name));
      }
    }
    HttpResponse<byte[]> answer =
        CLIENT.send(passed.build(), HttpResponse.BodyHandlers.ofByteArray());
    return new Answer(answer.statusCode(), answer.headers().map(), answer.body());
  }

  private static void send(Answer answer, HttpExchange exchange) throws IOException {
    answer.headers().forEach(exchange.getResponseHeaders()::put);
    exchange.getResponseHeaders().remove("transfer-encoding");
    boolean hasBody = answer.body().length > 0 && !exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(answer.status(), hasBody ? answer.body().length : -1);
    if (hasBody) {
      exchange.getResponseBody().write(answer.body());
    }
  }

  private static String sha256(byte[] bytes) throws GeneralSecurityException {
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    listener.stop(0);
    threads.shutdown();
  }
}
