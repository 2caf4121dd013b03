package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Instant;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Stands before S3Proxy, and delays, refuses or cuts requests. It relays bytes, so that signatures
 * stay valid.
 */
final class Relay implements AutoCloseable {
  static final String REASON = "The policy allows no more";

  /** What happens to one request. */
  enum Fate {
    PASSED,
    /** As by a policy, which S3Proxy does not have. */
    REFUSED,
    THROTTLED,
    /** The server does what is asked, and half of its answer arrives. */
    CUT,
    /** The server fails in a way that no client tries again. */
    FAILED,
    /** The answer is a page of a listing that has no keys, and is not the last. */
    EMPTY_PAGE,
    /** The same, but it does not say where the listing goes on. */
    DEAD_END,
    /** The answer is a success, as from a store that ignores the request's condition. */
    ACCEPTED,
    /** The answer is a session of a directory bucket, with the server's own keys. */
    SESSION,
    /** The answer lists {@code out/k=odd/}, as a directory bucket does while an upload is in it. */
    UPLOADS_ONLY,
    /** The server lacks what is asked for. */
    NOT_IMPLEMENTED
  }

  /** The first line of each request. */
  final Queue<String> requests = new ConcurrentLinkedQueue<>();

  private final ServerSocket listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final BiFunction<String, String, Fate> fates;

  /** Takes what decides on a request by its first line. */
  Relay(String server, Function<String, Fate> fates) throws IOException {
    this(server, (line, head) -> fates.apply(line));
  }

  /** The same by its first line and by all its headers, which are in lower case. */
  Relay(String server, BiFunction<String, String, Fate> fates) throws IOException {
    this.fates = fates;
    int port = URI.create(server).getPort();
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> relay(client, port));
          }
        });
  }

  /** Lets some requests through that start like a pattern, and refuses the rest of them. */
  static Relay refusing(String server, String request, int allowed) throws IOException {
    AtomicInteger left = new AtomicInteger(allowed);
    return new Relay(
        server,
        line ->
            line.matches(request + ".*") && left.getAndDecrement() <= 0
                ? Fate.REFUSED
                : Fate.PASSED);
  }

  String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each ends when its socket is closed.
  private void inBackground(Callable<?> work) {
    threads.submit(work);
  }

  private Void relay(Socket client, int port) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicBoolean cuts = new AtomicBoolean();
      inBackground(() -> answer(server, client, cuts));
      InputStream in = client.getInputStream();
      byte[] bytes = new byte[1 << 16];
      // A client waits for each answer, so a request always starts a read.
      for (int count = in.read(bytes); count > 0; count = in.read(bytes)) {
        String head =
            new String(bytes, 0, Math.min(count, 4000), ISO_8859_1).split("\r\n\r\n", 2)[0];
        String line = head.lines().findFirst().orElse("");
        Fate fate =
            line.endsWith(" HTTP/1.1") && requests.add(line)
                ? fates.apply(line, head.toLowerCase(Locale.ROOT))
                : Fate.PASSED;
        byte[] own = ownAnswer(fate);
        if (own.length > 0) {
          client.getOutputStream().write(own);
          // Closing with a body unread would reset the connection, and lose the answer.
          in.transferTo(OutputStream.nullOutputStream());
        } else {
          cuts.compareAndSet(false, fate == Fate.CUT);
          server.getOutputStream().write(bytes, 0, count);
        }
      }
    }
    return null;
  }

  private static Void answer(Socket server, Socket client, AtomicBoolean cuts) throws IOException {
    try (client) {
      byte[] bytes = new byte[1 << 16];
      for (int count = server.getInputStream().read(bytes);
          count > 0;
          count = server.getInputStream().read(bytes)) {
        String text = new String(bytes, 0, count, ISO_8859_1);
        if (cuts.get() && !text.startsWith("HTTP/1.1 100")) {
          // Of a long answer, the headers arrive whole.
          client.getOutputStream().write(bytes, 0, count > 2000 ? count / 2 : 0);
          break;
        }
        client.getOutputStream().write(bytes, 0, count);
      }
    }
    return null;
  }

  /** It is empty where the server answers. */
  private static byte[] ownAnswer(Fate fate) {
    return switch (fate) {
      case PASSED, CUT -> new byte[0];
      case REFUSED -> error("403 Forbidden", "AccessDenied");
      case THROTTLED -> error("503 Slow Down", "SlowDown");
      case FAILED -> error("400 Bad Request", "ExpiredToken");
      // S3Proxy's token is the last key that was listed, and this one comes before all.
      case EMPTY_PAGE -> emptyPage("<NextContinuationToken>!</NextContinuationToken>");
      case DEAD_END -> emptyPage("");
      case ACCEPTED -> response("200 OK", "");
      case SESSION ->
          response(
              "200 OK",
              "<CreateSessionResult><Credentials><SessionToken>dummy-token</SessionToken><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><Expiration>%s</Expiration></Credentials></CreateSessionResult>"
                  .formatted(
                      StorageContract.KEY, StorageContract.SECRET, Instant.now().plusSeconds(300)));
      case UPLOADS_ONLY ->
          response(
              "200 OK",
              "<ListBucketResult><CommonPrefixes><Prefix>out/k=odd/</Prefix></CommonPrefixes></ListBucketResult>");
      case NOT_IMPLEMENTED -> error("501 Not Implemented", "NotImplemented");
    };
  }

  private static byte[] emptyPage(String token) {
    return response(
        "200 OK",
        "<ListBucketResult><IsTruncated>true</IsTruncated>" + token + "</ListBucketResult>");
  }

  private static byte[] error(String status, String code) {
    return response(
        status, "<Error><Code>" + code + "</Code><Message>" + REASON + "</Message></Error>");
  }

  private static byte[] response(String status, String body) {
    return ("HTTP/1.1 "
            + status
            + "\r\nConnection: close\r\nContent-Length: "
            + body.length()
            + "\r\n\r\n"
            + body)
        .getBytes(ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
