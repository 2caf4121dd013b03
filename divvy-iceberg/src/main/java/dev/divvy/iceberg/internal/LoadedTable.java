package dev.divvy.iceberg.internal;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.iceberg.internal.Catalogs.Creation;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.ReadSpec;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * A table that is open, by its path or through a catalog. It turns the library's failures into
 * Divvy's.
 */
final class LoadedTable implements AutoCloseable {
  private static final int NEWEST_FORMAT = 3;

  interface Work<R> {
    R run() throws IOException, SQLException;
  }

  /** As the user wrote it. */
  final String name;

  private final @Nullable String catalog;
  private final StorageIO io = new StorageIO();
  private Closeable connection = () -> {};
  final BaseTable table;

  /** What makes the table, if that did not exist. */
  private @Nullable Creation creation;

  private LoadedTable(
      String name, ReadSpec options, @Nullable TableMetadata wanted, boolean dryRun) {
    this.name = name;
    this.catalog = options.isInCatalog(name) ? options.catalog() : null;
    this.table = wanted == null ? reading(this::open) : doing("make", () -> stage(wanted, dryRun));
  }

  static LoadedTable load(String name, ReadSpec options) {
    return new LoadedTable(name, options, null, false);
  }

  /** As {@link #load}, but empty if there is no such table. */
  static Optional<LoadedTable> find(String name, ReadSpec options) {
    try {
      return options.isInCatalog(name) || MetadataFiles.isTable(name)
          ? Optional.of(load(name, options))
          : Optional.empty();
    } catch (BadInputException e) {
      if (e.getCause() instanceof NoSuchTableException
          || e.getCause() instanceof NoSuchNamespaceException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * A new table, which nobody sees until its first commit if its catalog allows that. A dry run
   * does not ask a catalog for a place.
   */
  static LoadedTable stage(String name, ReadSpec options, TableMetadata wanted, boolean dryRun) {
    return new LoadedTable(name, options, wanted, dryRun);
  }

  private BaseTable stage(TableMetadata wanted, boolean dryRun) throws IOException, SQLException {
    creation = new Creation(new PathOperations(wanted, io), wanted, true);
    if (catalog != null) {
      Catalogs.Connection opened = Catalogs.connect(catalog, TableIdentifier.parse(name), io);
      connection = opened;
      try {
        if (dryRun) {
          opened.requireCreatable();
        } else {
          creation = opened.create(wanted);
        }
      } catch (AlreadyExistsException e) {
        connection.close();
        throw new ConflictException("another writer has made " + name + " meanwhile; run again");
      } catch (RuntimeException | IOException | SQLException e) {
        connection.close();
        throw e;
      }
    }
    return new Draft(creation.operations(), creation.metadata()).table();
  }

  boolean isStaged() {
    return creation != null && creation.isStaged();
  }

  /** What takes its commits. */
  TableOperations committer() {
    return creation != null ? creation.operations() : table.operations();
  }

  private BaseTable open() throws IOException, SQLException {
    if (catalog == null) {
      return supported(
          new BaseTable(new PathOperations(Location.of(name).real(), io), name, report -> {}));
    }
    Catalogs.Connection opened = Catalogs.connect(catalog, TableIdentifier.parse(name), io);
    connection = opened;
    try {
      Table loaded = opened.load();
      if (loaded instanceof BaseTable base) {
        return supported(base);
      }
      throw new NoSuchTableException("%s only describes a table", name);
    } catch (RuntimeException | IOException | SQLException e) {
      connection.close();
      throw e;
    }
  }

  private BaseTable supported(BaseTable loaded) {
    TableMetadata metadata = loaded.operations().current();
    if (metadata.formatVersion() > NEWEST_FORMAT) {
      throw Snapshots.unsupported(name, "Iceberg's format version " + metadata.formatVersion());
    } else if (metadata.properties().containsKey("encryption.key-id")) {
      throw Snapshots.unsupported(name, "encryption");
    }
    io.takeAfter(io.locate(metadata.metadataFileLocation()));
    return loaded;
  }

  /** One of its paths, as its catalog says to reach that. */
  Location locate(String path) {
    return io.locate(path);
  }

  Location root() {
    return locate(table.location());
  }

  /** What messages call the table's folder. */
  String folderName() {
    return Location.of(name).real().equals(root()) ? name : root().toString();
  }

  /**
   * Names the metadata file that was taken for the current one, where only a catalog could know.
   */
  List<Finding> assumed() {
    if (catalog != null || MetadataFiles.isOne(Location.of(name))) {
      return List.of();
    }
    Location file = io.locate(table.operations().current().metadataFileLocation());
    return MetadataFiles.isByPath(file)
        ? List.of()
        : List.of(
            new Finding(
                Finding.Kind.ASSUMED_SNAPSHOT,
                Message.of(
                    name,
                    " was read as of metadata/",
                    file.name(),
                    ", the newest in its folder; only its catalog knows whether that is current, so give ",
                    Option.CATALOG,
                    " to be sure")));
  }

  /** Refuses a commit by path that the table's own readers would never see. */
  void requireOwnedByPath() {
    Location named = Location.of(name).real();
    if (!MetadataFiles.isByPath(MetadataFiles.newest(named))) {
      throw new BadInputException(
          Message.of(
              name,
              " belongs to a catalog, and may be changed only through it; name it as NAMESPACE.TABLE, with ",
              Option.CATALOG));
    } else if (!isRoot(named)) {
      throw new BadInputException(
          name
              + " describes the table at "
              + table.location()
              + ", where its files would be written; name that folder");
    }
  }

  /** A cluster has several names, and S3 several schemes, but a bucket has only one. */
  private boolean isRoot(Location named) {
    return named.path().equals(root().real().path())
        && named.isLocal() == root().isLocal()
        && !(named.io() instanceof ObjectStore && !bucketOf(named).equals(bucketOf(root())));
  }

  private static String bucketOf(Location object) {
    return object.root().replaceFirst("^\\w+://", "");
  }

  <R> R reading(Work<R> work) {
    return doing("read", work);
  }

  private <R> R doing(String verb, Work<R> work) {
    try {
      return work.run();
    } catch (BadInputException | CancellationException e) {
      throw e;
    } catch (JdbcConnection.NoCatalogException e) {
      throw new BadInputException(String.valueOf(e.getMessage()), e);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      throw new BadInputException("the catalog has no table " + name + "; check its name", e);
    } catch (IOException
        | SQLException
        | UncheckedIOException
        | RESTException
        | org.apache.iceberg.jdbc.UncheckedSQLException e) {
      throw new UncheckedIOException("cannot " + verb + " " + name, described(e));
    } catch (NotFoundException
        | IllegalArgumentException
        | IllegalStateException
        | UnsupportedOperationException
        | ValidationException
        | org.apache.avro.AvroRuntimeException e) {
      throw new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          name,
          "the metadata of "
              + name
              + " cannot be read: "
              + described(e).getMessage()
              + "; check the table with the engine that writes it");
    }
  }

  /** A failure without its causes, which may hold a catalog's secrets. */
  IOException described(Exception failure) {
    if (failure instanceof UncheckedIOException io
        && io.getCause() instanceof AccessDeniedException denied) {
      return denied;
    }
    String message =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(2)
            .map(Throwable::getMessage)
            .filter(Objects::nonNull)
            .map(text -> text.lines().findFirst().orElse(""))
            .distinct()
            .collect(Collectors.joining(": "));
    return new IOException(catalog == null ? message : Catalogs.withoutSecrets(message, catalog));
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot close the catalog", described(e));
    }
  }
}
