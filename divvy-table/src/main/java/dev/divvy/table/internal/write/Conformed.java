package dev.divvy.table.internal.write;

import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.WriteSpec;

/**
 * Rows and options that have been brought into line with a dataset.
 *
 * @param suffix that of the old files
 * @param conventions what the dataset is to remember afterwards
 * @param hasGrown whether the rows have fields that the old files lack
 */
record Conformed(
    Relation rows, Suffix suffix, WriteSpec spec, Conventions conventions, boolean hasGrown) {
  WritePlan.Group plan(String name) {
    Destination destination = Destination.of(name, suffix.format(), spec, suffix);
    return WritePlanner.group(
        rows, WriteKeys.find(rows, destination, spec), destination, spec, null);
  }
}
