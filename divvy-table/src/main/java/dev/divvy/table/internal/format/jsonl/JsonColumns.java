package dev.divvy.table.internal.format.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextBuilder;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes members out of JSON records and puts others in. A member that stays keeps its spelling. */
final class JsonColumns {
  private JsonColumns() {}

  static ColumnBatch decode(TextBatch batch, Projection projection) {
    Members members = new Members(batch);
    int[] ids = idsOf(projection.picks(), members);
    requireNonNull(batch.asJson()).requireRoomFor(ids.length);
    int share = (int) batch.bytes() / (ids.length + 4);
    int entries = Math.min(batch.rows(), share);
    VectorBuilder[] out = new VectorBuilder[ids.length];
    Arrays.setAll(out, i -> new VectorBuilder(new Leaf(1, 0, -1), entries, share + 4 * entries));
    for (int row = 0; row < batch.rows(); row++) {
      members.read(row);
      for (int i = 0; i < ids.length; i++) {
        boolean isValue = members.has(ids[i]) && batch.data()[members.valueStart(ids[i])] != 'n';
        out[i].addRow(batch.data(), isValue ? members.valueStart(ids[i]) : -1, members.end(ids[i]));
      }
    }
    return ColumnBatch.ofText(projection, Storage.JSON, pick -> out[pick].build(), batch);
  }

  private static int[] idsOf(List<Projection.Pick> picks, Members members) {
    return picks.stream().mapToInt(pick -> members.idOf(pick.sourceName())).toArray();
  }

  /** A member's name and colon. */
  private static byte[] label(Column column) {
    return (JsonValues.toJson(column.name()) + ":").getBytes(UTF_8);
  }

  /** For each pick its label and, if it has one, its constant. */
  private static List<byte[]> spelled(List<Projection.Pick> picks) {
    return picks.stream()
        .map(
            pick ->
                pick.constant() == null
                    ? label(pick.column())
                    : (JsonValues.toJson(pick.column().name())
                            + ":"
                            + JsonValues.toJson(pick.constant()))
                        .getBytes(UTF_8))
        .toList();
  }

  /** A member that a record lacks stays missing. */
  static TextBatch project(TextBatch batch, Projection projection) {
    List<Projection.Pick> picks = projection.picks();
    List<byte[]> spelled = spelled(picks);
    Members members = new Members(batch);
    int[] ids = idsOf(picks, members);
    TextBuilder out = new TextBuilder(batch.syntax(), batch.rows(), batch.bytes());
    for (int row = 0; row < batch.rows(); row++) {
      members.read(row);
      out.write('{');
      for (int i = 0, written = 0; i < ids.length; i++) {
        Projection.Pick pick = picks.get(i);
        boolean isCopied = pick.source() >= 0 && members.has(ids[i]);
        if (!isCopied && pick.constant() == null) {
          continue;
        } else if (written++ > 0) {
          out.write(',');
        }
        boolean keepsName = isCopied && pick.sourceName().equals(pick.column().name());
        if (!keepsName) {
          out.write(spelled.get(i));
        }
        if (isCopied) {
          int from = keepsName ? members.start(ids[i]) : members.valueStart(ids[i]);
          out.write(batch.data(), from, members.end(ids[i]) - from);
        }
      }
      out.write('}');
      out.endRecord();
    }
    return out.buildFrom(batch);
  }

  /** Copies each record, with those of the constants that it has no member for at its end. */
  static TextBatch withDefaults(
      TextBatch batch,
      List<Projection.Pick> constants,
      Map<String, Consumer<@Nullable Object>> checks) {
    List<byte[]> spelled = spelled(constants);
    Members members = new Members(batch);
    int[] ids = idsOf(constants, members);
    List<Check> checked =
        checks.entrySet().stream()
            .map(check -> new Check(check.getKey(), check.getValue(), members))
            .toList();
    TextBuilder out = new TextBuilder(batch.syntax(), batch.rows(), batch.bytes());
    for (int row = 0; row < batch.rows(); row++) {
      int brace = members.read(row);
      checked.forEach(check -> check.run(batch.data()));
      out.write(batch.data(), batch.start(row), brace - batch.start(row));
      for (int i = 0, written = members.isEmpty() ? 0 : 1; i < ids.length; i++) {
        if (constants.get(i).constant() != null && !members.has(ids[i])) {
          if (written++ > 0) {
            out.write(',');
          }
          out.write(spelled.get(i));
        }
      }
      out.write(batch.data(), brace, batch.end(row) - brace);
      out.endRecord();
    }
    return out.buildFrom(batch);
  }

  /** Shows a check each distinct value of the member that a column of some name stands for. */
  private static final class Check {
    private final String name;
    private final Consumer<@Nullable Object> check;
    private final Members members;
    private final int exact;
    private final List<Integer> alike = new ArrayList<>();
    private final Dictionary seen = new Dictionary(-1);
    private int namesCompared;

    Check(String name, Consumer<@Nullable Object> check, Members members) {
      this.name = name;
      this.check = check;
      this.members = members;
      this.exact = members.idOf(name);
    }

    void run(byte[] json) {
      if (members.has(exact)) {
        show(json, exact);
        return;
      }
      for (; namesCompared < members.names.count(); namesCompared++) {
        if (members.names.name(namesCompared).strip().equalsIgnoreCase(name)) {
          alike.add(namesCompared);
        }
      }
      alike.stream().filter(members::has).forEach(id -> show(json, id));
    }

    private void show(byte[] json, int id) {
      int known = seen.values.count;
      if (seen.idOf(json, members.valueStart(id), members.end(id)) == known) {
        check.accept(JsonValues.parse(new String(seen.values.copyOf(known), UTF_8)));
      }
    }
  }
}
