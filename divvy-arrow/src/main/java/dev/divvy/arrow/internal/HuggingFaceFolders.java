package dev.divvy.arrow.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The folders of Hugging Face's library {@code datasets}. Beside the data, they may hold Arrow
 * files with the results of {@code map} and the indices of {@code shuffle}, which are no rows of
 * the dataset.
 */
final class HuggingFaceFolders {
  private static final String STATE = "state.json";
  private static final String INFO = "dataset_info.json";
  private static final String SPLITS = "dataset_dict.json";
  private static final int MAX_JSON_BYTES = 16 << 20;

  private HuggingFaceFolders() {}

  /** As {@link FileFormat#leftOutAmong}. */
  static Set<InputFile> leftOutAmong(List<InputFile> listed) {
    if (listed.stream().noneMatch(file -> file.name().endsWith(INFO))) {
      return Set.of();
    }
    Map<String, Map<String, InputFile>> folders = new LinkedHashMap<>();
    for (InputFile file : listed) {
      folders
          .computeIfAbsent(folderOf(file), first -> new LinkedHashMap<>())
          .put(file.fileName(), file);
    }
    Set<InputFile> leftOut = new HashSet<>();
    folders.forEach(
        (folder, files) -> {
          InputFile splits = files.get(SPLITS);
          if (splits != null && memberOf(splits, "splits") instanceof List<?> names) {
            requireOneSplit(
                folder,
                names,
                names.isEmpty() ? "" : "name the folder of one, such as " + folder + names.get(0));
            leftOut.add(splits);
          }
          if (files.containsKey(INFO)) {
            leftOut.addAll(leftOutOf(folder, files));
          }
        });
    return leftOut;
  }

  /** With the slash at its end, if it has a name. */
  private static String folderOf(InputFile file) {
    return file.name().substring(0, file.name().lastIndexOf('/') + 1);
  }

  private static List<InputFile> leftOutOf(String folder, Map<String, InputFile> files) {
    InputFile state = files.get(STATE);
    if (state == null || !(memberOf(state, "_data_files") instanceof List<?> entries)) {
      return leftOutOfCache(folder, files);
    } else if (memberOf(state, "_indices_data_files") instanceof List<?> indices
        && !indices.isEmpty()) {
      throw new BadInputException(
          state.name()
              + " chooses its Hugging Face dataset's rows by a file of indices; load the dataset, and save it again after flatten_indices()");
    }
    Map<String, InputFile> others = new HashMap<>(files);
    for (Object entry : entries) {
      Object name = entry instanceof Map<?, ?> members ? members.get("filename") : entry;
      if (others.remove(String.valueOf(name)) == null) {
        throw new BadInputException(
            state.name()
                + " lists "
                + name
                + ", which is not among the inputs; restore that file, or name only the Arrow files to read");
      }
    }
    return List.copyOf(others.values());
  }

  /** The library's cache has the files of all splits in one folder, and no list of them. */
  private static List<InputFile> leftOutOfCache(String folder, Map<String, InputFile> files) {
    List<String> arrows = files.keySet().stream().filter(name -> name.endsWith(".arrow")).toList();
    if (!arrows.isEmpty()
        && memberOf(requireNonNull(files.get(INFO)), "splits") instanceof Map<?, ?> splits) {
      List<?> present =
          splits.keySet().stream()
              .filter(
                  split ->
                      arrows.stream()
                          .anyMatch(
                              name ->
                                  name.matches(
                                      ".*-"
                                          + Pattern.quote(split.toString())
                                          + "(-\\d+-of-\\d+)?\\.arrow")))
              .toList();
      requireOneSplit(
          folder,
          present,
          present.isEmpty()
              ? ""
              : "choose one with a glob, such as '" + folder + "*-" + present.get(0) + "*.arrow'");
    }
    return arrows.stream().filter(name -> name.startsWith("cache-")).map(files::get).toList();
  }

  private static void requireOneSplit(String folder, List<?> splits, String wayOut) {
    if (splits.size() > 1) {
      throw new BadInputException(
          (folder.isEmpty() ? "the input" : folder)
              + " has the Hugging Face splits "
              + ColumnNames.list(splits.stream().map(String::valueOf).toList())
              + ", which would be mixed; "
              + wayOut);
    }
  }

  /** As {@link FileFormat#requireNoManifest}. */
  static void requireOutside(InputFile file) {
    InputFile state = file.sibling(STATE).orElse(null);
    if (state != null && memberOf(state, "_data_files") != null) {
      throw new BadInputException(
          Message.of(
              state.name(),
              " lists the files of a Hugging Face dataset, and would not learn of others; write a copy to a new folder with ",
              Option.OUTPUT));
    }
  }

  /** Returns null unless the file is a JSON object with that member. */
  private static @Nullable Object memberOf(InputFile file, String name) {
    try (InputStream in = file.openStream()) {
      return JsonValues.parse(new String(in.readNBytes(MAX_JSON_BYTES), UTF_8))
              instanceof Map<?, ?> members
          ? members.get(name)
          : null;
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }
}
