package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.vector.ValueList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Finds the categories of a file's categorical columns, in their dictionary pages. */
final class CategoryReader {
  private CategoryReader() {}

  /**
   * Reads one page of each such chunk.
   *
   * @param categoricals whether each is ordered
   */
  static Map<List<String>, Categories> read(
      ParquetFile file, LogicalField root, Map<List<String>, Boolean> categoricals) {
    List<List<String>> paths = LogicalFields.leafPaths(root);
    Map<List<String>, Categories> found = new LinkedHashMap<>();
    paths.stream()
        .filter(categoricals::containsKey)
        .forEach(
            path ->
                found.put(
                    path, new Categories(requireNonNull(categoricals.get(path)), List.of(), true)));
    for (ParquetFile.Group group : file.groups) {
      try (RowGroupInput input = new RowGroupInput(file, group, 0)) {
        for (int leaf = 0; leaf < paths.size(); leaf++) {
          Boolean isOrdered = categoricals.get(paths.get(leaf));
          if (isOrdered != null) {
            ColumnMetaData chunk = input.meta.chunks.get(leaf).parse(file).getMeta_data();
            found.merge(
                paths.get(leaf), read(input.pages(leaf), chunk, isOrdered), Categories::merge);
          }
        }
      }
    }
    return found;
  }

  private static Categories read(Pages pages, ColumnMetaData chunk, boolean isOrdered) {
    Page page = pages.dictionaryPage();
    if (page == null) {
      return new Categories(isOrdered, List.of(), chunk.getNum_values() == 0);
    } else if (page.header.getUncompressed_page_size() > PageDecoder.MAX_PAGE) {
      return new Categories(isOrdered, null, false);
    }
    try (PageDecoder decoder = new PageDecoder(pages, PageDecoder.LARGE_PAGE)) {
      return new Categories(isOrdered, toStrings(decoder.wholeDictionary(page)), hasOnlyIds(chunk));
    }
  }

  /** Refuses ordered categories that were too large to read. Call it where their order matters. */
  static void requireOrder(@Nullable Categories categories, List<String> path) {
    if (categories != null && categories.lacksOrder()) {
      throw new BadInputException(
          "the ordered categories of column '"
              + String.join(".", path)
              + "' take "
              + PageDecoder.PAST_LIMIT
              + ", so their order would be lost; raise the heap");
    }
  }

  /** Refuses a dictionary that readers could not join with those of a dataset's old files. */
  static void requireRoom(Categories categories, ValueList dictionary, LeafColumn leaf) {
    if (dictionary.count <= categories.limit()) {
      return;
    }
    String column = String.join(".", leaf.names());
    throw new BadInputException(
        Message.of(
            "the dataset's categories of '" + column + "' ",
            categories.isOrdered()
                ? "are ordered, and '"
                    + new String(dictionary.copyOf(categories.limit()), UTF_8)
                    + "' has no place among them"
                : "have room for " + categories.limit() + " values, and the new rows have more",
            "; first make them plain text: run ",
            Option.REBALANCE_IN_PLACE,
            " on the dataset with ",
            Option.MIN_AGE.with(0),
            " ",
            Option.SCHEMA.with("'" + column + " binary'"),
            ", and again with ",
            Option.SCHEMA.with("'" + column + " string'")));
  }

  /** A writer goes on with plain values once its dictionary is full. */
  private static boolean hasOnlyIds(ColumnMetaData chunk) {
    return chunk.isSetEncoding_stats()
        && chunk.getEncoding_stats().stream()
            .allMatch(
                pages ->
                    pages.getPage_type() == PageType.DICTIONARY_PAGE
                        || pages.getEncoding() == Encoding.RLE_DICTIONARY
                        || pages.getEncoding() == Encoding.PLAIN_DICTIONARY);
  }

  static List<String> toStrings(ValueList values) {
    return IntStream.range(0, values.count)
        .mapToObj(i -> new String(values.copyOf(i), ISO_8859_1))
        .toList();
  }

  /** The dictionary that lists these categories, if there are any and the leaf can hold them. */
  static @Nullable ValueList toDictionary(@Nullable Categories categories, LeafColumn leaf) {
    requireOrder(categories, leaf.names());
    List<String> values = categories == null ? null : categories.values();
    if (values == null || values.isEmpty() || leaf.isBoolean()) {
      return null;
    }
    ValueList dictionary = new ValueList(leaf.width(), values.size(), 0);
    for (String value : values) {
      if (leaf.width() >= 0 && value.length() != leaf.width()) {
        return null;
      }
      dictionary.add(value.getBytes(ISO_8859_1), 0, value.length());
    }
    return dictionary;
  }
}
