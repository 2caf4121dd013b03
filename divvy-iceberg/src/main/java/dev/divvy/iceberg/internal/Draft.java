package dev.divvy.iceberg.internal;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Takes the library's updates without committing them, so that several become one commit. The
 * library's own transactions would repeat an update on a table that has changed meanwhile, and
 * delete the manifests of a commit whose answer was lost.
 */
final class Draft implements TableOperations {
  private final TableOperations real;
  private TableMetadata current;

  Draft(TableOperations real, TableMetadata start) {
    this.real = real;
    this.current = start;
  }

  /** The table as it would be. */
  BaseTable table() {
    return new BaseTable(this, "draft", report -> {});
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    current = next;
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return real.temp(current).metadataFileLocation(name);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.temp(current).locationProvider();
  }
}
