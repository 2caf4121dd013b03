package dev.divvy.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.TableFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/** Commits to a table that has no catalog, by taking the next number for its metadata file. */
final class PathOperations implements TableOperations {
  private final Location table;
  private final StorageIO io;

  /** Null until a new table has been committed. */
  private @Nullable Location file;

  private TableMetadata current;
  private boolean isStale;

  PathOperations(Location table, StorageIO io) throws IOException {
    this.table = table;
    this.io = io;
    List<Location> all = MetadataFiles.of(table);
    this.file = MetadataFiles.newest(table, all);
    this.current = TableMetadataParser.read(io, file.toString());
    MetadataHistory.requireEndsIn(file, current, all, table);
  }

  /** For a new table, which its first commit makes. */
  PathOperations(TableMetadata first, StorageIO io) {
    this.table = io.locate(first.location());
    this.io = io;
    this.current = first;
  }

  @Override
  public TableMetadata current() {
    return isStale ? refresh() : current;
  }

  @Override
  public TableMetadata refresh() {
    List<Location> all = MetadataFiles.of(table);
    if (file == null && all.isEmpty()) {
      return current;
    }
    Location newest = MetadataFiles.newest(table, all);
    if (!newest.equals(file)) {
      TableMetadata read = TableMetadataParser.read(io, newest.toString());
      if (file != null && !Objects.equals(read.uuid(), current.uuid())) {
        throw new BadInputException(
            table + " was replaced by another table during the run; run again");
      }
      current = read;
      file = newest;
    }
    isStale = false;
    return current;
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next) {
    // A number may be free again because old metadata files are deleted, so only the newest may be
    // followed.
    TableMetadata newest = refresh();
    Location last = file;
    if (last != null && base != newest) {
      throw new CommitFailedException("another writer has committed");
    }
    int version = last == null ? 1 : MetadataFiles.versionOf(last) + 1;
    TableMetadataParser.Codec codec =
        TableMetadataParser.Codec.fromName(
            next.property(
                TableProperties.METADATA_COMPRESSION,
                TableProperties.METADATA_COMPRESSION_DEFAULT));
    List<InputFile> like =
        last == null
            ? List.of()
            : List.of(InputFile.immutable(last, last.toString(), List.of(), 0));
    Location folder = table.resolve("metadata");
    try {
      if (!TableFiles.createIfAbsent(
          folder.resolve("v" + version + TableMetadataParser.getFileExtension(codec)),
          toBytes(next, codec),
          like)) {
        throw new CommitFailedException("another writer has committed");
      }
      isStale = true;
      TableFiles.replace(
          folder.resolve("version-hint.text"), Integer.toString(version).getBytes(UTF_8), like);
    } catch (UncheckedIOException e) {
      throw new BadRequestException(
          "%s: %s", e.getMessage(), requireNonNull(e.getCause()).getMessage());
    } catch (
        IOException e) { // Readers look past an old hint, so only the first step can leave doubt.
      if (!isStale) {
        throw new CommitStateUnknownException(e);
      }
    }
  }

  private static byte[] toBytes(TableMetadata metadata, TableMetadataParser.Codec codec)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        codec == TableMetadataParser.Codec.GZIP ? new GZIPOutputStream(bytes) : bytes) {
      out.write(TableMetadataParser.toJson(metadata).getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @Override
  public StorageIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return Listing.join(current.location(), "metadata/" + name);
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }
}
