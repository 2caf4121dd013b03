package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.responses.LoadCredentialsResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * Gets a table's credentials from a REST catalog, over a connection of its own.
 *
 * @param catalog its properties, with the user's login
 * @param table the path that loads the table, which every catalog answers with new credentials
 * @param endpoint the one that gives only the credentials by prefix, if the catalog names it
 */
record RestRenewal(Map<String, String> catalog, String table, @Nullable String endpoint)
    implements TableAccess.Renewal {
  @Override
  public TableAccess.Vended ask(String scope) throws IOException {
    String uri = requireNonNull(catalog.get("uri"));
    Map<String, String> properties = new HashMap<>(catalog);
    properties.put("token-refresh-enabled", "false"); // It would start a thread.
    try (RESTClient shared = RestConnection.client(properties);
        AuthManager manager = AuthManagers.loadAuthManager("renewal", properties);
        AuthSession session = manager.catalogSession(shared, properties)) {
      RESTClient client = shared.withAuthSession(session);
      String path = endpoint == null ? "" : RESTUtil.resolveEndpoint(uri, endpoint);
      // The user's login goes to no other server than the catalog.
      if (!scope.isEmpty() && path.startsWith(URI.create(uri).resolve("/").toString())) {
        return vended(
            Map.of(),
            client
                .get(
                    path,
                    LoadCredentialsResponse.class,
                    Map.of(),
                    ErrorHandlers.tableErrorHandler())
                .credentials());
      }
      LoadTableResponse answer =
          client.get(table, LoadTableResponse.class, Map.of(), ErrorHandlers.tableErrorHandler());
      return vended(answer.config(), answer.credentials());
    } catch (RuntimeException e) {
      // Its causes may hold the catalog's secrets.
      String reason = SigV4.explain(e).orElse(String.valueOf(e.getMessage()));
      throw new IOException(
          Catalogs.withoutSecrets(reason.lines().findFirst().orElse(""), catalog));
    }
  }

  private static TableAccess.Vended vended(
      Map<String, String> config, List<Credential> credentials) {
    return TableAccess.Vended.of(
        config,
        credentials.stream()
            .map(each -> StorageCredential.create(each.prefix(), each.config()))
            .toList());
  }

  /** The generated one would show the login. */
  @Override
  public String toString() {
    return table;
  }
}
