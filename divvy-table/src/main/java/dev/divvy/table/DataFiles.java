package dev.divvy.table;

import dev.divvy.error.BadInputException;
import dev.divvy.storage.InputFile;
import dev.divvy.storage.Listing;
import dev.divvy.table.format.Suffix;
import dev.divvy.table.option.Format;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The files of a listing that hold data, all in one format.
 *
 * @param suffix the first file's, or the usual one of the format that the user named
 */
record DataFiles(List<InputFile> files, Suffix suffix, List<String> passedOver)
    implements Serializable {
  static DataFiles of(Listing listing, @Nullable Format declared, String inputs) {
    Set<Path> named = new HashSet<>(listing.roots());
    boolean anyDeclared =
        listing.files().stream()
            .anyMatch(file -> Suffix.of(file.name()).map(Suffix::format).orElse(null) == declared);
    List<InputFile> files = new ArrayList<>();
    List<String> passedOver = new ArrayList<>();
    Suffix first = null;
    for (InputFile file : listing.files()) {
      Suffix suffix = Suffix.of(file.name()).orElse(null);
      boolean isNamed = named.contains(file.path()) || file.name().equals(InputFile.STANDARD);
      if (declared != null && (suffix == null || suffix.format() != declared)) {
        // The user's word goes for a file that they named, and for a folder of odd suffixes.
        boolean isData =
            isNamed || (!anyDeclared && !file.fileName().matches("(?i)readme.*|licen[cs]e.*"));
        suffix =
            isData
                ? new Suffix(
                    declared, declared.suffixes().get(0), Suffix.compressionOf(file.name()))
                : null;
      } else if (suffix == null && isNamed && listing.files().size() == 1) {
        throw new BadInputException(
            (file.name().equals(InputFile.STANDARD) ? "standard input" : file.name())
                + " has no suffix that names its format; give --format csv, tsv, jsonl or parquet");
      }
      if (suffix == null || (file.isStream() && !isNamed)) {
        passedOver.add(file.name());
        continue;
      } else if (first != null && suffix.format() != first.format()) {
        throw new BadInputException(
            files.get(0).name()
                + " is "
                + first.format()
                + " and "
                + file.name()
                + " is "
                + suffix.format()
                + "; read one format at a time, with --format or a glob");
      }
      first = first == null ? suffix : first;
      files.add(file);
    }
    if (first == null) {
      throw new BadInputException(
          inputs
              + " holds no data files"
              + (passedOver.isEmpty()
                  ? "; check the path"
                  : "; if " + passedOver.get(0) + " is one, name its format with --format"));
    }
    return new DataFiles(files, first, passedOver);
  }
}
