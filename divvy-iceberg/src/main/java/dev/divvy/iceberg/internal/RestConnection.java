package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.iceberg.internal.Catalogs.Creation;
import dev.divvy.internal.io.Listing;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SessionCatalog.SessionContext;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.util.EnvironmentUtil;

/** A table in a REST catalog, which is asked for the credentials to the table's files. */
final class RestConnection implements Catalogs.Connection {
  private static final String DELEGATION = "header.X-Iceberg-Access-Delegation";

  private final Map<String, String> own;
  private final TableIdentifier table;
  private final StorageIO io;
  private final SessionContext context = SessionContext.createEmpty();
  private RESTSessionCatalog session;

  /** Whether it asks for credentials although the user has not said so. */
  private boolean asksByDefault;

  RestConnection(Map<String, String> properties, TableIdentifier table, StorageIO io) {
    this.own = new HashMap<>(EnvironmentUtil.resolveAll(properties));
    this.table = table;
    this.io = io;
    own.putIfAbsent("rest-metrics-reporting-enabled", "false");
    SigV4.addDefaults(own);
    asksByDefault =
        own.keySet().stream().noneMatch(DELEGATION::equalsIgnoreCase)
            && !own.containsKey("s3.access-key-id");
    own.entrySet()
        .removeIf(each -> DELEGATION.equalsIgnoreCase(each.getKey()) && each.getValue().isBlank());
    session = open();
  }

  static HTTPClient client(Map<String, String> properties) {
    return HTTPClient.builder(properties)
        .uri(properties.get("uri"))
        .withHeaders(RESTUtil.configHeaders(properties))
        .build();
  }

  private RESTSessionCatalog open() {
    Map<String, String> properties = new HashMap<>(own);
    if (asksByDefault) {
      properties.put(DELEGATION, "vended-credentials");
    }
    Map<String, String> agreed = new HashMap<>();
    RESTSessionCatalog opened =
        new RESTSessionCatalog(
            RestConnection::client, (any, config) -> io.using(accessBy(config, agreed)));
    try {
      opened.initialize("rest", properties);
    } catch (NoSuchWarehouseException e) {
      throw new BadInputException(
          "the catalog has no such warehouse; check its URL, and "
              + Catalogs.VARIABLE_PREFIX
              + "WAREHOUSE");
    } catch (RuntimeException | NoClassDefFoundError e) {
      Optional<String> unsigned = SigV4.explain(e);
      if (unsigned.isPresent()) {
        throw new RESTException("the catalog cannot be asked, as %s", unsigned.get());
      }
      throw e;
    }
    agreed.putAll(opened.properties());
    return opened;
  }

  /** Takes a table's properties, and the catalog's as client and server have agreed on them. */
  private TableAccess accessBy(Map<String, String> config, Map<String, String> agreed) {
    Map<String, String> settings = new HashMap<>(config);
    if ("s3tables".equals(own.get("rest.signing-name")) && own.containsKey("rest.signing-region")) {
      settings.putIfAbsent("client.region", own.get("rest.signing-region"));
    }
    return new TableAccess(
        own,
        TableAccess.Vended.of(settings, List.of()),
        new RestRenewal(
            new TreeMap<>(agreed),
            ResourcePaths.forCatalogProperties(config).table(table),
            config.get("client.refresh-credentials-endpoint")));
  }

  /**
   * Some catalogs show a table to users whom they refuse its credentials, and who have their own.
   */
  @Override
  public Table load() throws IOException {
    try {
      return session.loadTable(context, table);
    } catch (BadRequestException | ForbiddenException | IllegalArgumentException e) {
      if (!asksByDefault) {
        throw e;
      }
      asksByDefault = false;
      session.close();
      session = open();
      return session.loadTable(context, table);
    }
  }

  @Override
  public Creation create(TableMetadata wanted) throws IOException {
    Catalog catalog = session.asCatalog(context);
    try {
      return begin(catalog, wanted);
    } catch (NoSuchNamespaceException | NoSuchTableException e) {
      try {
        Catalogs.makeNamespace(table.namespace(), (SupportsNamespaces) catalog);
      } catch (ForbiddenException | BadRequestException | UnsupportedOperationException refusal) {
        throw new BadInputException(
            "the catalog has no namespace "
                + table.namespace()
                + ", and refuses to make it; check its name, or have it made first");
      }
      return begin(catalog, wanted);
    }
  }

  /** Catalogs refuse to stage in several ways. Any other fault of the request shows again. */
  private Creation begin(Catalog catalog, TableMetadata wanted) throws IOException {
    try {
      return place(catalog, wanted, Creation::staged);
    } catch (BadRequestException | IllegalArgumentException | UnsupportedOperationException e) {
      return place(catalog, wanted, Creation::immediate);
    } catch (RESTException e) {
      if (!mentions(e, "stage")) {
        throw e;
      }
      return place(catalog, wanted, Creation::immediate);
    }
  }

  /**
   * Most catalogs choose a new table's folder. Glue wants to be told, and there may be no right yet
   * to look whether one is free.
   */
  private Creation place(
      Catalog catalog, TableMetadata wanted, Function<Catalog.TableBuilder, Creation> way)
      throws IOException {
    try {
      return way.apply(Catalogs.builder(catalog, table, wanted));
    } catch (BadRequestException e) {
      if (!mentions(e, "location")) {
        throw e;
      }
      String parent = session.loadNamespaceMetadata(context, table.namespace()).get("location");
      if (parent == null) {
        throw new BadInputException(
            "the catalog does not say where a new table goes; give the namespace "
                + table.namespace()
                + " a location");
      }
      return way.apply(
          Catalogs.builder(catalog, table, wanted)
              .withLocation(Listing.join(parent, table.name() + "-" + UUID.randomUUID())));
    }
  }

  private static boolean mentions(Exception refusal, String word) {
    return String.valueOf(refusal.getMessage()).toLowerCase(Locale.ROOT).contains(word);
  }

  @Override
  public void close() throws IOException {
    session.close();
  }
}
