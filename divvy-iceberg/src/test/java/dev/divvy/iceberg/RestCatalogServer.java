package dev.divvy.iceberg;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** Iceberg's own REST catalog on 127.0.0.1, in front of a JDBC catalog in SQLite. */
public final class RestCatalogServer {
  /** Sees each commit, and runs it. */
  interface Commits {
    void handle(Callable<?> commit, HttpServletResponse response) throws Exception;
  }

  final String jdbcUri;
  final JdbcCatalog catalog;
  final Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  volatile Commits commits = (commit, response) -> commit.call();

  RestCatalogServer(Path folder) throws Exception {
    this(folder, "file:" + folder.resolve("warehouse"), new HadoopFileIO(new Configuration()));
  }

  RestCatalogServer(Path folder, String warehouse, FileIO io) throws Exception {
    jdbcUri = "jdbc:sqlite:" + folder.resolve("catalog.db");
    catalog = new JdbcCatalog(any -> io, null, true);
    catalog.initialize(
        "lake", Map.of("uri", jdbcUri, "warehouse", warehouse, "jdbc.schema-version", "V1"));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(
            new RESTCatalogServlet(new RESTCatalogAdapter(catalog)) {
              @Override
              protected void doPost(HttpServletRequest request, HttpServletResponse response)
                  throws IOException {
                try {
                  commits.handle(
                      () -> {
                        super.doPost(request, response);
                        return null;
                      },
                      response);
                } catch (Exception e) {
                  throw new IOException(e);
                }
              }
            }),
        "/*");
    server.setHandler(context);
    server.start();
  }

  String uri() {
    return server.getURI().toString();
  }

  /**
   * For the tests beside Spark: takes a folder, prints its URL, and serves until its input ends.
   */
  public static void main(String[] args) throws Exception {
    RestCatalogServer started = new RestCatalogServer(Path.of(args[0]));
    System.out.println(started.uri());
    System.in.transferTo(OutputStream.nullOutputStream());
    started.server.stop();
  }
}
