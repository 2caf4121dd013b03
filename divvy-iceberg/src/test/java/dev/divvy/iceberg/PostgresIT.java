package dev.divvy.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's Postgres on 127.0.0.1, with an empty database for each test. */
class PostgresIT extends JdbcContract {
  private static final String PASSWORD = "dummy-password";

  /** Postgres refuses to run as root. */
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private static Path home;
  private static String server;

  @BeforeAll
  static void start(@TempDir Path temporary) throws Exception {
    home = temporary;
    Path password = Files.writeString(home.resolve("password"), PASSWORD);
    for (Path path : IS_ROOT ? List.of(home, password) : List.<Path>of()) {
      Files.setOwner(
          path,
          home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    int port = Deployment.freePort();
    server = "jdbc:postgresql://127.0.0.1:" + port + "/";
    run(
        "initdb",
        "--no-sync",
        "--no-locale",
        "--auth=scram-sha-256",
        "--username=divvy",
        "--pwfile=password");
    run("pg_ctl", "start", "--log=log", "--options=-F -h 127.0.0.1 -k '' -p " + port);
  }

  @AfterAll
  static void stop() throws Exception {
    run("pg_ctl", "stop", "--mode=immediate");
  }

  private static void run(String program, String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      command.add(
          versions
              .map(version -> version.resolve("bin").resolve(program))
              .filter(Files::exists)
              .max(Comparator.naturalOrder())
              .orElseThrow()
              .toString());
    }
    command.add("--pgdata=data");
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  @BeforeEach
  void makeDatabase() throws SQLException {
    try (Connection admin = DriverManager.getConnection(server + "postgres", "divvy", PASSWORD);
        Statement statement = admin.createStatement()) {
      statement.execute("CREATE DATABASE " + namespace);
    }
  }

  @Override
  String url() {
    return server + namespace;
  }

  @Override
  Map<String, String> login() {
    return Map.of("jdbc.user", "divvy", "jdbc.password", PASSWORD);
  }

  @Override
  boolean isUntouched() throws SQLException {
    try (Connection database = DriverManager.getConnection(url(), "divvy", PASSWORD);
        ResultSet tables = database.getMetaData().getTables(null, "public", "%", null)) {
      return !tables.next();
    }
  }

  @Test
  void doesNotRepeatAWrongPassword() {
    set("jdbc.password", "dummy-mistyped");
    assertThatThrownBy(() -> writing(0, 1).iceberg(name))
        .satisfies(
            failure ->
                assertThat(getStackTrace(failure))
                    .contains("authentication failed")
                    .doesNotContain("dummy-"));
  }
}
