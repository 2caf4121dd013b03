package dev.divvy.table.keys;

import dev.divvy.plan.Plan;
import dev.divvy.table.format.Tuple;

/** The rows of one output folder, already in the output's format. */
public record Folder(FolderKey key, Plan<Tuple> rows) {}
