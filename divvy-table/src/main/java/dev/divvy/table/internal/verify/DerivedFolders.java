package dev.divvy.table.internal.verify;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.DistinctKeys;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that each row lies in the folder that its derived keys name. */
final class DerivedFolders {
  private static final List<Type> BUCKETED_TYPES =
      List.of(Type.LONG, Type.DATE, Type.TIMESTAMP, Type.TIMESTAMP_NTZ, Type.UUID);

  private DerivedFolders() {}

  /**
   * Describes a row that lies in the wrong folder of some key, if there is one. A key that cannot
   * be computed again is noted among the findings.
   */
  static Optional<String> misplaced(TableScan scan, String name, List<Finding> findings) {
    String expression = scan.source().partitioning().derivationOf(name).orElseThrow();
    List<Column> columns = scan.columns().all();
    KeyExpression folder = KeyExpression.parse(name, columns, ZoneOffset.UTC);
    try {
      KeyExpression key =
          KeyExpression.restore(expression, columns, scan.types().hasDecimalCommas());
      if (!key.dependsOnTextType()
          || key.takesTextForNumbers()
          || !key.operand().copiesColumn()
          || scan.format().traits().storesTypes()) {
        return firstWrong(scan, folder, key);
      } else if (!key.isBucket()) {
        return firstWrong(
            scan, folder, key.ofType(folder.column().type())); // A truncated value keeps its type.
      }
      // Text does not show whether the write had a type for it.
      Optional<String> wrong = firstWrong(scan, folder, key);
      return wrong
          .filter(
              fault ->
                  BUCKETED_TYPES.stream().noneMatch(type -> fits(scan, folder, key.ofType(type))))
          .map(fault -> fault + "; if the write declared the column's type, declare the same");
    } catch (BadFileException e) {
      throw e;
    } catch (BadInputException e) {
      findings.add(
          new Finding(
              Finding.Kind.UNCHECKED_FOLDERS,
              Message.of(
                  "the folders of '",
                  name,
                  "' were not checked against ",
                  expression,
                  ": ",
                  e.text())));
      return Optional.empty();
    }
  }

  private static boolean fits(TableScan scan, KeyExpression folder, KeyExpression key) {
    try {
      return firstWrong(scan, folder, key).isEmpty();
    } catch (BadInputException e) {
      return false;
    }
  }

  private static Optional<String> firstWrong(
      TableScan scan, KeyExpression folder, KeyExpression key) {
    KeyProjection both = new KeyProjection(List.of(folder, key));
    String name = folder.column().name();
    try (Job job = scan.rows().runner().startJob("check the folders").withoutAdvice()) {
      return job
          .run(
              "check the folders",
              scan.planByFile(),
              (file, blocks, task) -> {
                try (Cursor<String> wrong =
                    both.map(blocks, task, keys -> wrongIn(keys, name, key))
                        .flatMap(Cursor::over)) {
                  return Stream.ofNullable(wrong.next()).toList();
                }
              })
          .stream()
          .flatMap(List::stream)
          .findFirst();
    }
  }

  /** Takes the folder's value and the computed one of each row, and returns at most one message. */
  private static List<String> wrongIn(ColumnBatch keys, String name, KeyExpression key) {
    List<String> wrong = new ArrayList<>();
    new DistinctKeys(keys)
        .forEach(
            values -> {
              List<@Nullable String> texts =
                  PartitionValues.of(List.of(name, name), values).withEmptyAsNull().values();
              if (wrong.isEmpty() && !Objects.equals(texts.get(0), texts.get(1))) {
                wrong.add(
                    "has rows under "
                        + name
                        + "="
                        + texts.get(0)
                        + " whose "
                        + key
                        + " is "
                        + texts.get(1));
              }
            });
    return wrong;
  }
}
