package dev.divvy.table.type;

import java.util.List;

/** One of the schemas that the files of a dataset have, and the paths of those that have it. */
public record SchemaFiles(List<Column> columns, List<String> paths) {}
