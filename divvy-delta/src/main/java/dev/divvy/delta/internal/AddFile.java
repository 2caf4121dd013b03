package dev.divvy.delta.internal;

import dev.divvy.internal.io.Location;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A data file as the log lists it, without its statistics.
 *
 * @param path a URI, which may be relative to the table
 * @param partitionValues by the stored names of their columns
 * @param clusteredBy the writer that has clustered it, which alone may rewrite it
 */
record AddFile(
    String path,
    Location location,
    long size,
    Struct partitionValues,
    @Nullable DeletionVector vector,
    @Nullable Long baseRowId,
    @Nullable Long rowCommitVersion,
    @Nullable String clusteredBy) {
  /** One file can be listed with one deletion vector, and be removed with another. */
  record Key(Location location, @Nullable DeletionVector vector) {
    static Key of(Struct action, Location root) {
      return new Key(
          Paths.resolve(root, action.text("path")),
          action.child("deletionVector").map(DeletionVector::of).orElse(null));
    }

    // Written out, since the generated ones take several milliseconds to link in every run.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && location.equals(that.location)
          && Objects.equals(vector, that.vector);
    }

    @Override
    public int hashCode() {
      return location.hashCode();
    }
  }

  static AddFile of(Struct action, Key key, Struct partitionValues) {
    return new AddFile(
        action.text("path"),
        key.location(),
        action.number("size"),
        partitionValues,
        key.vector(),
        action.numberOrNull("baseRowId"),
        action.numberOrNull("defaultRowCommitVersion"),
        action.textOrNull("clusteringProvider"));
  }

  Key key() {
    return new Key(location, vector);
  }

  /** The action that takes it out of the table. */
  Map<String, Object> removal(long time, boolean changesData) {
    return Struct.of(
        "path",
        path,
        "deletionTimestamp",
        time,
        "dataChange",
        changesData,
        "extendedFileMetadata",
        true,
        "partitionValues",
        partitionValues.members(),
        "size",
        size,
        "deletionVector",
        vector == null ? null : vector.toJson(),
        "baseRowId",
        baseRowId,
        "defaultRowCommitVersion",
        rowCommitVersion);
  }
}
