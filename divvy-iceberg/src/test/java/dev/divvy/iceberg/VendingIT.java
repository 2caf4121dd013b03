package dev.divvy.iceberg;

import static dev.divvy.iceberg.Deployment.credential;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;

import dev.divvy.error.BadInputException;
import dev.divvy.iceberg.Deployment.Seen;
import dev.divvy.iceberg.Front.Answer;
import dev.divvy.iceberg.Front.Signer;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import dev.divvy.table.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** REST catalogs whose tables are on S3, where the user's own key reaches only a landing folder. */
class VendingIT {
  private static final String OWN = "divvy.hadoop.fs.s3a.";
  private static Deployment lake;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    lake = new Deployment(folder);
  }

  @AfterAll
  static void stop() throws Exception {
    lake.stop();
  }

  /** A key for each table, which is named after its folder. */
  private static Map<String, String> keyFor(String location) {
    return lake.issue(location.substring("s3://lake/".length()).replaceAll("\\W", "-"), location);
  }

  private abstract static class OnS3 extends CatalogContract {
    @BeforeEach
    void reset(@TempDir Path folder) {
      System.setProperty("aws.disableEc2Metadata", "true");
      System.setProperty("aws.endpointUrl", lake.store.uri());
      System.setProperty("aws.region", "us-east-1");
      System.setProperty("aws.configFile", folder.resolve("config").toString());
      System.setProperty("aws.sharedCredentialsFile", folder.resolve("credentials").toString());
      System.setProperty(OWN + "endpoint", lake.store.uri());
      System.setProperty(OWN + "access.key", "user");
      System.setProperty(OWN + "secret.key", Front.secretOf("user"));
      lake.rights.put("user", "lake/landing/");
      lake.seen.clear();
      lake.beforeCatalog = (request, server) -> server.call();
      lake.beforeStore = (request, server) -> server.call();
      lake.vending =
          location -> Map.of("storage-credentials", List.of(credential("s3", keyFor(location))));
    }

    @Override
    String url() {
      return lake.catalog.uri();
    }

    @Override
    Catalog judge() {
      return lake.rest.catalog;
    }
  }

  @Nested
  class Vended extends OnS3 {
    @Test
    void loadsALandingFolderOfTheSameBucketWithTheUsersOwnKey() throws IOException {
      for (int day = 0; day < 2; day++) {
        String key = "landing/" + namespace + "/" + day + ".csv";
        lake.admin.putObject(
            put -> put.bucket("lake").key(key), RequestBody.fromString("id,kind\n" + day + ",a\n"));
        Table.read(divvy, "s3://lake/landing/" + namespace, ReadOptions.defaults().inferTypes(true))
            .write()
            .catalog(url())
            .append()
            .iceberg(name);
      }
      assertThat(judgedIds()).isEqualTo(range(0, 2));
      assertThat(lake.seen)
          .allMatch(
              seen ->
                  seen.signer().key().equals("user") != seen.path().startsWith("lake/warehouse/"));
    }

    @Test
    void vacuumsWithTheTablesKey() throws IOException {
      writing(0, 4).iceberg(name);
      String old = Lake.files(judged()).get(0).location();
      writing(4, 6).overwrite().iceberg(name);

      Vacuum.of(name).catalog(url()).olderThan(Duration.ZERO).force(true).run();

      assertThat(judged().io().newInputFile(old).exists()).isFalse();
      assertThat(judgedIds()).isEqualTo(range(4, 6));
      // It also asks whether the table lies inside another, which this key may not learn.
      assertThat(lake.seen)
          .filteredOn(seen -> !seen.wasAllowed())
          .allMatch(seen -> seen.request().uri().getQuery().startsWith("list-type="))
          .noneMatch(seen -> seen.path().contains("/events/"));
    }

    @Test
    void eachTableHasItsOwnKeyAndNoPathGetsIt() {
      writing(0, 4).iceberg(name);
      Table source = read(name);
      source.write().catalog(url()).iceberg(name + "2");
      assertThat(idsOf(read(name + "2").union(source))).hasSize(8);
      assertThat(lake.seen).allMatch(Seen::wasAllowed);

      lake.seen.clear();
      assertThatThrownBy(() -> Table.read(divvy, judged().location()).count())
          .hasStackTraceContaining("403");
      assertThat(lake.seen).isNotEmpty().allMatch(seen -> seen.signer().key().equals("user"));
    }

    @Test
    void takesTheLongestPrefixAndElseTheTablesConfig() throws IOException {
      lake.vending =
          location ->
              Map.of(
                  "config",
                  lake.issue("rest", location),
                  "storage-credentials",
                  List.of(
                      credential("gs://lake", Map.of("gcs.oauth2.token", "dummy")),
                      credential(location + "/data/", lake.issue("data", location + "/data")),
                      credential(
                          location.replace("s3:", "s3a:") + "/data/kind=odd",
                          lake.issue("odd", location + "/data/kind=odd"))));
      writing(0, 4).partitionBy("kind").iceberg(name);
      assertThat(idsOf(read(name))).isEqualTo(judgedIds()).hasSize(4);
      for (Seen seen : lake.seen) {
        assertThat(seen.signer().key())
            .as(seen.path())
            .isEqualTo(
                seen.path().contains("=odd")
                    ? "odd"
                    : seen.path().contains("/data") ? "data" : "rest");
      }
    }

    @Test
    void obeysTheTablesEndpointRegionAndEncryption() {
      lake.vending =
          location -> {
            Map<String, String> config = keyFor(location);
            config.putAll(
                Map.of(
                    "s3.endpoint", lake.store.uri(),
                    "s3.path-style-access", "true",
                    "client.region", "eu-north-1",
                    "s3.sse.type", "kms",
                    "s3.sse.key", "the-tables-key"));
            return Map.of("config", config);
          };
      System.setProperty(OWN + "endpoint", url());
      System.setProperty(OWN + "encryption.algorithm", "AES256");
      System.setProperty(OWN + "aws.credentials.provider", "org.example.Unknown");
      writing(0, 4).iceberg(name);
      assertThat(lake.seen)
          .allMatch(seen -> seen.signer().region().equals("eu-north-1"))
          .map(Seen::request)
          .filteredOn(
              request ->
                  request.uri().getQuery() == null
                      ? request.method().equals("PUT")
                      : request.uri().getQuery().equals("uploads"))
          .hasSizeGreaterThanOrEqualTo(3)
          .allMatch(request -> request.header("x-amz-server-side-encryption").equals("aws:kms"))
          .allMatch(
              request ->
                  request
                      .header("x-amz-server-side-encryption-aws-kms-key-id")
                      .equals("the-tables-key"));
    }

    private Map<String, String> expired() {
      Map<String, String> config = lake.issue("expired", "s3://nothing");
      config.put("s3.session-token-expires-at-ms", "1000");
      return config;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void renewsCredentialsThatHaveExpired(boolean hasEndpoint) {
      writing(0, 4).iceberg(name);
      String folder = judged().location();
      set("token", "dummy-bearer");
      AtomicInteger loads = new AtomicInteger();
      lake.vending =
          location ->
              Map.of(
                  "config",
                  hasEndpoint
                      ? Map.of("client.refresh-credentials-endpoint", "v1/renew")
                      : Map.of(),
                  "storage-credentials",
                  List.of(
                      credential(
                          location,
                          hasEndpoint || loads.getAndIncrement() == 0
                              ? expired()
                              : keyFor(location))));
      lake.beforeCatalog =
          (request, server) ->
              !request.header("Authorization").equals("Bearer dummy-bearer")
                  ? Deployment.refusal(401, "no token")
                  : request.uri().getPath().equals("/v1/renew")
                      ? Deployment.json(
                          Map.of(
                              "storage-credentials", List.of(credential(folder, keyFor(folder)))))
                      : server.call();
      assertThat(idsOf(read(name))).isEqualTo(range(0, 4));
      assertThat(lake.seen).allMatch(Seen::wasAllowed);
    }

    @Test
    void saysThatCredentialsWereNotRenewedAndShowsNoSecret() {
      writing(0, 4).iceberg(name);
      set("token", "dummy-bearer");
      lake.vending =
          location -> {
            lake.beforeCatalog =
                (request, server) -> Deployment.refusal(401, "dummy-bearer is revoked");
            return Map.of("config", expired());
          };
      assertThatThrownBy(() -> read(name).count())
          .satisfies(
              failure ->
                  assertThat(getStackTrace(failure))
                      .contains("did not renew them", "is revoked")
                      .doesNotContain("dummy-"));
    }

    @Test
    void usesTheUsersKeyWhereTheCatalogRefusesToVend() {
      writing(0, 4).iceberg(name);
      lake.rights.put("user", "lake/");
      lake.beforeCatalog =
          (request, server) ->
              request.uri().getPath().contains("/tables/")
                      && !request.header("X-Iceberg-Access-Delegation").isEmpty()
                  ? Deployment.refusal(403, "may not read data")
                  : server.call();
      assertThat(idsOf(read(name))).isEqualTo(range(0, 4));
    }

    @Test
    void asksForNoCredentialsIfTheUserSaysSo() {
      set("header.x-iceberg-access-delegation", "");
      lake.rights.put("user", "lake/");
      writing(0, 4).iceberg(name);
      assertThat(lake.seen).isNotEmpty().allMatch(seen -> seen.signer().key().equals("user"));
    }

    @Test
    void namesRemoteSigningUnlessTheUserHasAKey() {
      writing(0, 4).iceberg(name);
      lake.vending = location -> Map.of("config", Map.of("s3.remote-signing-enabled", "true"));
      lake.rights.put("user", "lake/");
      assertThat(idsOf(read(name))).hasSize(4);

      System.clearProperty(OWN + "access.key");
      System.setProperty("aws.profile", "absent");
      assertThatThrownBy(() -> read(name))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("remote signing");
    }

    @Test
    void refusesEncryptionWithAKeyOfTheClient() {
      writing(0, 4).iceberg(name);
      lake.vending =
          location -> Map.of("config", Map.of("s3.sse.type", "custom", "s3.sse.key", "dummy-key"));
      assertThatThrownBy(() -> read(name))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("s3.sse.type")
          .hasMessageNotContaining("dummy-key");
    }

    @Test
    void takesAProfileFromAwsLogin(@TempDir Path cache) throws Exception {
      String session = "arn:aws:iam::000000000000:user/dummy";
      Files.writeString(
          Path.of(System.getProperty("aws.configFile")),
          "[default]\nregion = us-east-1\nlogin_session = " + session + "\n");
      Files.writeString(
          cache.resolve(
              HexFormat.of()
                      .formatHex(
                          MessageDigest.getInstance("SHA-256").digest(session.getBytes(UTF_8)))
                  + ".json"),
          """
          {"accessToken": {"accessKeyId": "login", "secretAccessKey": "dummy-secret-of-login",
                           "sessionToken": "dummy-token-of-login", "accountId": "000000000000",
                           "expiresAt": "2100-01-01T00:00:00Z"},
           "tokenType": "aws_sigv4", "clientId": "dummy", "refreshToken": "dummy", "dpopKey": "dummy"}
          """);
      System.setProperty("aws.loginCacheDirectory", cache.toString());
      System.clearProperty(OWN + "access.key");
      lake.admin.createBucket(bucket -> bucket.bucket("home"));
      lake.admin.putObject(
          put -> put.bucket("home").key("in.csv"), RequestBody.fromString("id,kind\n1,a\n"));
      lake.rights.put("login", "home/");

      assertThat(Table.read(divvy, "s3://home/in.csv").count()).isEqualTo(1);
    }
  }

  /**
   * A catalog with the limits that Amazon documents for Glue and S3 Tables: each request is signed,
   * no creation is staged, and a table's objects can be neither listed nor deleted.
   */
  @Nested
  class LikeAmazon extends OnS3 {
    private volatile boolean needsLocation;

    @BeforeEach
    void restrict() {
      System.setProperty("aws.accessKeyId", "caller");
      System.setProperty("aws.secretAccessKey", Front.secretOf("caller"));
      System.setProperty("aws.sessionToken", "dummy-token-of-caller");
      set("rest.signing-name", "glue");
      set("rest.signing-region", "eu-west-1");
      set("warehouse", "000000000000:s3tablescatalog/lake");
      lake.beforeStore =
          (request, server) -> {
            String query = String.valueOf(request.uri().getQuery());
            return query.contains("prefix=")
                    || (request.method().equals("DELETE") && !query.contains("uploadId"))
                ? new Answer(405, "<Error><Code>MethodNotAllowed</Code></Error>")
                : server.call();
          };
      lake.beforeCatalog =
          (request, server) -> {
            String body = new String(request.body(), UTF_8);
            if (!request.signer().equals(Optional.of(new Signer("caller", "eu-west-1", "glue")))) {
              return Deployment.refusal(
                  403,
                  "The signature does not match 'x-amz-security-token:"
                      + request.header("x-amz-security-token")
                      + "'");
            } else if (body.contains("\"stage-create\":true")) {
              return Deployment.refusal(400, "Stage-create is currently not supported");
            } else if (body.contains("stage-create")
                && !lake.rest.catalog.namespaceExists(Namespace.of(namespace))) {
              return Deployment.refusal(404, "The specified namespace does not exist");
            } else if (body.contains("stage-create")
                && needsLocation
                && !body.contains("\"location\":\"")) {
              return Deployment.refusal(400, "Location information cannot be null");
            }
            return server.call();
          };
    }

    @Test
    void namesTheFolderOfANewTableWhereTheCatalogWantsThat() throws IOException {
      needsLocation = true;
      lake.rest.catalog.createNamespace(
          Namespace.of(namespace), Map.of("location", "s3://lake/glue/"));
      writing(0, 4).iceberg(name);
      assertThat(judged().location()).startsWith("s3://lake/glue/events");
      assertThat(judgedIds()).isEqualTo(range(0, 4));
    }

    @Test
    void signsNamesThatAreEncoded() {
      String odd = namespace + ".é:x";
      writing(0, 4).iceberg(odd);
      assertThat(judge().tableExists(TableIdentifier.parse(odd))).isTrue();
    }

    @Test
    void doesNotRepeatTheTokenOfARefusedSignature() {
      System.setProperty("aws.secretAccessKey", "dummy-mistyped");
      assertThatThrownBy(() -> read(name))
          .satisfies(
              failure ->
                  assertThat(getStackTrace(failure))
                      .contains("does not match")
                      .doesNotContain("dummy-"));
    }

    @Test
    void asksForCredentialsToSignWith() {
      System.clearProperty("aws.accessKeyId");
      assertThatThrownBy(() -> read(name)).hasStackTraceContaining("set AWS_PROFILE");
    }
  }
}
