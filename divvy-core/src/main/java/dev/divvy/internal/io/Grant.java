package dev.divvy.internal.io;

import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings and credentials that a catalog gives for one table's files. Only the {@link
 * Location}s of that table carry it, so no other path can be reached with them, and they travel
 * with those to a cluster's executors.
 */
public final class Grant implements Serializable {
  /** The grants that have arrived in this process, so that all tasks share their clients. */
  private static final Map<Grant, WeakReference<Grant>> ARRIVED = new WeakHashMap<>();

  /** What the catalog says. Threads share it, and its serialized form never changes. */
  public interface Terms extends Serializable {
    /** Names the part of the table that a file is in. The files of one part share settings. */
    String scopeOf(Location file);

    /**
     * Iceberg's properties for one part, such as {@code s3.endpoint}, with credentials that are
     * valid now.
     *
     * @throws java.io.UncheckedIOException if those have expired and cannot be renewed
     */
    Map<String, String> settings(String scope);
  }

  private final UUID id = UUID.randomUUID();
  private final Terms terms;
  private transient Map<String, FileIO> open = new HashMap<>();

  public Grant(Terms terms) {
    this.terms = terms;
  }

  synchronized FileIO storageOf(Location file) {
    String scope = terms.scopeOf(file);
    return open.computeIfAbsent(
        file.root() + " " + scope,
        first -> Storages.load(file.root(), () -> terms.settings(scope)));
  }

  private Object readResolve() {
    synchronized (ARRIVED) {
      WeakReference<Grant> known = ARRIVED.get(this);
      Grant twin = known == null ? null : known.get();
      if (twin != null) {
        return twin;
      }
      open = new HashMap<>();
      ARRIVED.put(this, new WeakReference<>(this));
      return this;
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Grant that && id.equals(that.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }
}
