package dev.divvy.iceberg.internal;

import dev.divvy.internal.io.Grant;
import dev.divvy.internal.io.Location;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.io.StorageCredential;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one table's files on S3. Later settings win: the table's configuration, then the
 * credential with the longest prefix that fits a file, then the user's own catalog properties. A
 * scope is such a prefix, or is empty for the files that have none.
 */
final class TableAccess implements Grant.Terms {
  private static final String KEY = "s3.access-key-id";
  private static final String TOKEN = "s3.session-token";
  private static final String EXPIRY = "s3.session-token-expires-at-ms";
  private static final Set<String> LOGIN = Set.of(KEY, "s3.secret-access-key", TOKEN, EXPIRY);

  /** Credentials are renewed this long before they expire, or this often if nobody says when. */
  private static final long MARGIN = Duration.ofMinutes(5).toMillis();

  /** Keeps a catalog that fails, or whose clock is behind, from being asked for every request. */
  private static final long PAUSE = Duration.ofSeconds(1).toMillis();

  /** One answer of a catalog. */
  record Vended(Map<String, String> config, Map<String, Map<String, String>> byPrefix)
      implements Serializable {
    static Vended of(Map<String, String> config, List<StorageCredential> credentials) {
      Map<String, Map<String, String>> byPrefix = new TreeMap<>();
      for (StorageCredential each : credentials) {
        if (each.prefix().startsWith("s3")) {
          byPrefix.put(withPlainScheme(each.prefix()), forS3(each.config()));
        }
      }
      return new Vended(forS3(config), byPrefix);
    }

    String longestPrefixOf(String path) {
      return byPrefix.keySet().stream()
          .filter(path::startsWith)
          .max(Comparator.comparing(String::length))
          .orElse("");
    }
  }

  /** Asks the catalog again, from any process and after its connection has been closed. */
  interface Renewal extends Serializable {
    Vended ask(String scope) throws IOException;
  }

  /** The times are milliseconds since the epoch. */
  private record Lease(Map<String, String> settings, long renewAt, long expiresAt) {
    /** Credentials that live only briefly are renewed when half of their time is left. */
    static Lease of(Map<String, String> settings, long since) {
      String expiry = settings.getOrDefault(EXPIRY, "");
      if (!expiry.matches("\\d{1,18}")) {
        return new Lease(
            settings,
            settings.containsKey(TOKEN) ? since + MARGIN : Long.MAX_VALUE,
            Long.MAX_VALUE);
      }
      long end = Long.parseLong(expiry);
      return new Lease(settings, Math.max(end - MARGIN, (since + end) / 2), end);
    }

    Lease keptUntil(long time) {
      return new Lease(settings, Math.max(renewAt, time), expiresAt);
    }
  }

  private final Map<String, String> own;
  private final Vended first;
  private final long received = System.currentTimeMillis();
  private final @Nullable Renewal renewal;
  private transient @Nullable Map<String, Lease> leases;

  /** For a catalog that vends nothing, such as one in a database. */
  TableAccess(Map<String, String> own) {
    this(own, Vended.of(Map.of(), List.of()), null);
  }

  TableAccess(Map<String, String> own, Vended first, @Nullable Renewal renewal) {
    this.own = forS3(own);
    this.first = first;
    this.renewal = this.own.containsKey(KEY) ? null : renewal;
  }

  TableAccess with(List<StorageCredential> credentials) {
    return new TableAccess(own, Vended.of(first.config(), credentials), renewal);
  }

  boolean isEmpty() {
    return own.isEmpty() && first.config().isEmpty() && first.byPrefix().isEmpty();
  }

  /** Java's library calls the region {@code client.region}, and the others {@code s3.region}. */
  private static Map<String, String> forS3(Map<String, String> properties) {
    Map<String, String> chosen = new TreeMap<>();
    properties.forEach(
        (name, value) -> {
          if (value != null && !value.isBlank() && name.startsWith("s3.")) {
            chosen.put(name, value);
          } else if (value != null && !value.isBlank() && name.equals("client.region")) {
            chosen.putIfAbsent("s3.region", value);
          }
        });
    return chosen;
  }

  private static String withPlainScheme(String path) {
    return path.startsWith("s3a:") ? "s3:" + path.substring("s3a:".length()) : path;
  }

  /** A folder is within a prefix that ends in a slash. */
  @Override
  public String scopeOf(Location file) {
    return first.longestPrefixOf(withPlainScheme(file + "/"));
  }

  @Override
  public synchronized Map<String, String> settings(String scope) {
    if (leases == null) {
      leases = new HashMap<>();
    }
    Lease lease = leases.computeIfAbsent(scope, any -> Lease.of(merged(first, scope), received));
    if (renewal != null && System.currentTimeMillis() >= lease.renewAt()) {
      lease = renewed(lease, renewal, scope);
      leases.put(scope, lease);
    }
    return lease.settings();
  }

  /** The old credentials serve while they last, if the catalog gives no new ones. */
  private Lease renewed(Lease old, Renewal catalog, String scope) {
    try {
      Map<String, String> settings = merged(catalog.ask(scope), scope);
      if (!settings.containsKey(KEY)) {
        throw new IOException("it gave none");
      }
      long now = System.currentTimeMillis();
      return Lease.of(settings, now).keptUntil(now + PAUSE);
    } catch (IOException e) {
      long now = System.currentTimeMillis();
      if (now >= old.expiresAt()) {
        throw new UncheckedIOException(
            "the table's credentials have expired, and its catalog did not renew them", e);
      }
      return old.keptUntil(now + Math.max(PAUSE, Math.min(MARGIN, old.expiresAt() - now) / 4));
    }
  }

  /** Only the login is taken from a later answer. Parts of two logins are never mixed. */
  private Map<String, String> merged(Vended answer, String scope) {
    Map<String, String> settings = new HashMap<>(first.config());
    settings.putAll(first.byPrefix().getOrDefault(scope, Map.of()));
    settings.keySet().removeAll(LOGIN);
    for (Map<String, String> layer :
        List.of(
            answer.config(),
            answer.byPrefix().getOrDefault(answer.longestPrefixOf(scope), Map.of()),
            own)) {
      if (layer.containsKey(KEY)) {
        settings.keySet().removeAll(LOGIN);
        LOGIN.stream()
            .filter(layer::containsKey)
            .forEach(name -> settings.put(name, layer.get(name)));
      }
    }
    settings.putAll(own);
    return settings;
  }
}
