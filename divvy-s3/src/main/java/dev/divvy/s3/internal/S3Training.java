package dev.divvy.s3.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.divvy.internal.bridge.Training;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.RangeInput;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** Sends each usual request to a stand-in on 127.0.0.1, which gives one answer to all. */
public final class S3Training implements Training {
  private static final byte[] ANSWER =
      "<Result><UploadId>1</UploadId><Contents><Key>a/b</Key><Size>1</Size><LastModified>2020-01-01T00:00:00Z</LastModified></Contents></Result>"
          .getBytes(UTF_8);

  /** For {@link ServiceLoader}. */
  public S3Training() {}

  @Override
  public boolean isExtra() {
    return true;
  }

  @Override
  public void run(Path folder) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("ETag", "1");
            boolean isHead = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(isHead ? 404 : 200, isHead ? -1 : ANSWER.length);
            exchange.getResponseBody().write(isHead ? new byte[0] : ANSWER);
          }
        });
    server.start();
    try {
      S3FileIO store =
          new S3FileIO(
              new Bucket(
                  "bucket",
                  new S3Settings(
                      Map.of(
                          "endpoint",
                          "http://127.0.0.1:" + server.getAddress().getPort(),
                          "endpoint.region",
                          "us-east-1",
                          "access.key",
                          "none",
                          "secret.key",
                          "none"))));
      Location path = new Location("s3://bucket/", "a");
      store.status(path);
      store.list(path);
      ObjectStore.Upload upload = store.upload(path);
      try (upload;
          RangeInput input = store.open(InputFile.immutable(path, "a", List.of(), ANSWER.length))) {
        upload.write(0, ByteBuffer.wrap(input.stream(0).readAllBytes()));
      }
      store.complete(path, upload.ticket());
      store.putIfAbsent(path, store.readAll(path));
      store.delete(path);
      store.abortAll(path, file -> true);
    } finally {
      server.stop(0);
    }
  }
}
