package dev.divvy.internal.io;

import java.util.List;
import java.util.Map;

/**
 * Files of an existing folder, and the staged files that replace them. Everything else in the
 * folder stays.
 *
 * @param folder the output, or a folder below it
 * @param old files below {@code folder}, with the size and time that they must still have
 * @param idsByPath the staged file for each path below {@code folder}
 */
public record FolderChange(Location folder, List<InputFile> old, Map<String, String> idsByPath) {}
