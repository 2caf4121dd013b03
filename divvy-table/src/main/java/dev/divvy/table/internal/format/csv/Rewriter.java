package dev.divvy.table.internal.format.csv;

import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextBuilder;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.TextFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves fields to other columns or another dialect as bytes, so that even text of an unknown
 * encoding survives. Where the dialect stays, runs of neighbouring fields are copied in one piece.
 */
final class Rewriter {
  private final CsvSyntax from;
  private final CsvSyntax to;
  private final List<Projection.Pick> picks;
  private final FieldWriter writer;
  private final boolean copiesFields;
  private final Fields fields;
  private final int[] sources;

  /** For each pick, how many picks from it on take neighbouring fields. */
  private final int[] runs;

  Rewriter(CsvSyntax from, CsvSyntax to, List<Projection.Pick> picks, boolean forExcel) {
    this.from = from;
    this.to = to;
    this.picks = picks;
    this.fields = new Fields(from);
    this.writer = new FieldWriter(to, forExcel);
    this.copiesFields =
        to.spellsFieldsLike(from) && to.readsNullsOf(from) && to.width() > 1 && !forExcel;
    this.sources = picks.stream().mapToInt(Projection.Pick::source).toArray();
    this.runs = new int[sources.length];
    for (int i = sources.length - 1; i >= 0; i--) {
      boolean continues =
          i + 1 < sources.length && sources[i] >= 0 && sources[i + 1] == sources[i] + 1;
      runs[i] = continues ? runs[i + 1] + 1 : 1;
    }
  }

  TextBatch rewrite(TextBatch batch) {
    TextBuilder out = new TextBuilder(to, batch.rows(), batch.bytes());
    for (int row = 0; row < batch.rows(); row++) {
      if (!rewrite(batch.data(), batch.start(row), batch.end(row), out)) {
        throw Transcoding.notText(batch.places().of(row), from.charset());
      }
    }
    return out.buildFrom(batch);
  }

  /** Writes one record. Returns false at a field that has to be transcoded, and is no text. */
  boolean rewrite(byte[] bytes, int start, int end, TextBuilder out) {
    fields.split(bytes, start, end);
    for (int i = 0; i < sources.length; ) {
      if (i > 0) {
        out.write(to.delimiter());
      }
      int source = sources[i];
      int taken = 1;
      if (source < 0 || source >= fields.count()) {
        writer.write(
            constantOf(picks.get(i)),
            from.quotesAll() && to.quotesAll() && fields.areAllQuoted(),
            out);
      } else if (copiesFields) {
        taken = Math.min(runs[i], fields.count() - source);
        out.write(
            fields.bytes(),
            fields.start(source),
            fields.end(source + taken - 1) - fields.start(source));
      } else if (!writer.respell(fields, source, from, false, out)) {
        return false;
      }
      i += taken;
    }
    out.endRecord();
    return true;
  }

  /** A number is spelled as the others of its record are. */
  private static @Nullable Object constantOf(Projection.Pick pick) {
    return pick.constant() != null && TextFormat.DECIMAL_COMMA.equals(pick.column().format())
        ? ValueText.format(pick.constant()).replace('.', ',')
        : pick.constant();
  }
}
