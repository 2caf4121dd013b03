package dev.divvy.table.internal.scan;

import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeySurvey;
import dev.divvy.table.internal.compute.TextSurvey;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says what the text in a table's keys stands for, as far as its scans can tell. */
public record KeyTypes(List<TableScan> scans, ZoneId zone) {
  /** How the files spell a column that has no type there and was given none; or else null. */
  public @Nullable Storage spellingOf(Column column) {
    List<@Nullable Storage> all =
        scans.stream()
            .<@Nullable Storage>map(
                scan -> scan.columns().mayHave(column) ? scan.types().spellingOf(column) : null)
            .distinct()
            .toList();
    return all.isEmpty() || all.contains(null) ? null : all.size() == 1 ? all.get(0) : Storage.TEXT;
  }

  /** A key as it sorts. Where its type depends on its values, the sort's first pass finds it. */
  public Term ascending(KeyExpression key) {
    return Term.ascending(
        resolve(key), key.storedPath().isEmpty() ? new TextType.Plain() : textTypeOf(key));
  }

  private TextType textTypeOf(KeyExpression key) {
    Column source = key.source().column();
    Type type = key.column().type();
    List<String> categories =
        scans.stream()
            .findFirst()
            .flatMap(TableScan::metadata)
            .map(files -> files.categoriesInOrder(key.storedPath()))
            .orElse(List.of());
    if (!categories.isEmpty() && (type == Type.STRING || type == Type.BINARY)) {
      return TextType.Categories.of(categories);
    } else if (spellingOf(source) != null) {
      return type == Type.STRING || type == Type.JSON ? untyped() : new TextType.Plain();
    }
    // A table's readers rely on the order of its types, and a user who has named the type wants it.
    boolean isFixed =
        scans.stream()
            .anyMatch(scan -> scan.source().hasLog() || scan.types().isDeclared(source.name()));
    return type == Type.STRING && !isFixed
        ? new TextType.Unknown(true, false, zone)
        : new TextType.Plain();
  }

  /** How untyped text is to be understood. */
  public TextType.Unknown untyped() {
    return new TextType.Unknown(
        false, scans.stream().anyMatch(scan -> scan.types().hasDecimalCommas()), zone);
  }

  /** The same key, whose transform knows what it is given. That may take a pass over the input. */
  public KeyExpression resolve(KeyExpression key) {
    // A string in JSON says that it is text, and stays one in every output.
    if (!Storage.TEXT.equals(spellingOf(key.source().column()))) {
      return key;
    } else if (key.truncatesDecimals()) {
      return key.ofNumbers(
          new TextType.Numbers(false)); // An inferred scale must not change the key.
    } else if (!key.dependsOnTextType()) {
      return key;
    }
    List<TextSurvey> all = new KeySurvey(Map.of(key, untyped())).start();
    scans.forEach(scan -> KeySurvey.merge(all, scan.survey(key.operand(), untyped())));
    return key.after(all.get(0));
  }
}
