package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * Stands before S3Proxy, which has no policies, and starts to refuse one kind of request after a
 * few. It relays bytes, so that signatures stay valid.
 */
final class RefusingRelay implements AutoCloseable {
  static final String REASON = "The policy allows no more";
  private static final String ERROR =
      "<Error><Code>AccessDenied</Code><Message>" + REASON + "</Message></Error>";
  private static final String REFUSAL =
      "HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: "
          + ERROR.length()
          + "\r\n\r\n"
          + ERROR;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Pattern request;
  private final AtomicInteger allowed;

  /** Lets {@code allowed} requests through whose first line starts like {@code request}. */
  RefusingRelay(String server, String request, int allowed) throws IOException {
    this.request = Pattern.compile(request);
    this.allowed = new AtomicInteger(allowed);
    int port = URI.create(server).getPort();
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> relay(client, port));
          }
        });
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
      inBackground(() -> server.getInputStream().transferTo(client.getOutputStream()));
      InputStream requests = client.getInputStream();
      byte[] bytes = new byte[1 << 16];
      // A client waits for each answer, so a request always starts a read.
      for (int count = requests.read(bytes); count > 0; count = requests.read(bytes)) {
        if (request.matcher(new String(bytes, 0, count, ISO_8859_1)).lookingAt()
            && allowed.getAndDecrement() <= 0) {
          client.getOutputStream().write(REFUSAL.getBytes(ISO_8859_1));
          // Closing with a body unread would reset the connection, and lose the answer.
          requests.transferTo(OutputStream.nullOutputStream());
        } else {
          server.getOutputStream().write(bytes, 0, count);
        }
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
