package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.format.text.Encoding;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextBuilder;
import dev.divvy.table.internal.format.text.TextWriter;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Concat;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes CSV in one dialect: the first input file's, but for what the user asks to change. */
final class CsvWriter implements TextWriter.Converter {
  /**
   * What the user said about CSV output. A null follows the input.
   *
   * @param forExcel whether to write UTF-8 with a mark, standard quoting and no formulas
   */
  record Options(
      @Nullable Character delimiter,
      @Nullable Character escape,
      boolean header,
      boolean forExcel) {}

  private final List<Column> columns;
  private final CsvSyntax syntax;
  private final FieldWriter writer;
  private final Projection allColumns;

  /** Whether the user has asked for another dialect, and so needs no word of the change. */
  private final boolean isConversion;

  private CsvWriter(
      List<Column> columns, CsvSyntax syntax, boolean forExcel, boolean isConversion) {
    this.isConversion = isConversion;
    this.columns = columns;
    this.syntax = syntax;
    this.writer = new FieldWriter(syntax, forExcel);
    this.allColumns = Projection.all(columns);
  }

  /**
   * Makes an encoder for rows of these columns.
   *
   * @param csv what the rows were read by, if anything
   * @param keepsColumns whether the rows are just those that it has read
   */
  static FormatWriter create(
      List<Column> columns,
      @Nullable CsvReader csv,
      boolean keepsColumns,
      Options options,
      Compression compression) {

    if (columns.size() > CsvHead.MAX_COLUMNS) {
      throw new BadInputException(
          "in the output "
              + CsvHead.tooManyColumns(columns.size())
              + ", so it could not be read again; choose some of them, or write Parquet");
    }
    CsvHead model = csv == null ? null : csv.first();
    CsvSyntax like =
        model != null
            ? model.syntax()
            : new CsvSyntax((byte) ',', CsvSyntax.QUOTE, "", LineEnd.LF, UTF_8, false, true, 0);
    Encoding encoding =
        options.forExcel()
            ? new Encoding(UTF_8, true)
            : model != null ? model.encoding() : Encoding.PLAIN_UTF_8;
    boolean hasHeader = options.header();
    boolean quotesAll = model != null && model.quotesEveryField();
    Character delimiter = options.delimiter();
    CsvSyntax syntax =
        new CsvSyntax(
            delimiter == null ? like.delimiter() : CsvOptions.asByte(delimiter, "delimiter"),
            options.forExcel()
                    || (like.escape() == CsvSyntax.NO_QUOTING
                        && delimiter != null
                        && delimiter != like.delimiter())
                    || Objects.equals(options.escape(), '"')
                ? CsvSyntax.QUOTE
                : options.escape() == null
                    ? like.escape()
                    : CsvOptions.asByte(options.escape(), "escape"),
            options.forExcel() ? "" : like.nullText(),
            like.lineEnd(),
            encoding.inMemory(),
            quotesAll,
            true,
            columns.size());
    boolean isConversion =
        options.forExcel()
            || syntax.delimiter() != like.delimiter()
            || syntax.escape() != like.escape();
    CsvWriter converter = new CsvWriter(columns, syntax, options.forExcel(), isConversion);
    if (columns.size() == 1 && syntax.nullText().isEmpty()) {
      byte[] name = hasHeader ? converter.header(model) : null;
      return keepsColumns && csv != null && csv.hasLinesOfOneColumn(hasHeader)
          ? converter.copyingOneColumn(name, like.quotesAll(), encoding, compression)
          : converter.forOneColumn(name, encoding, compression);
    } else if (!hasHeader || columns.isEmpty()) {
      return converter.under(null, quotesAll, encoding, compression);
    }
    // The header tells readers what "" means, so it is fully quoted only where that is to be null.
    boolean strandsEmptyStrings =
        model != null
            && model.showsEmptyStrings()
            && !ColumnNames.without(model.names(), ColumnNames.of(columns)).isEmpty();
    byte[] names = converter.header(model);
    byte[] bare = quotesAll && !strandsEmptyStrings ? null : Unquoting.of(names, syntax);
    return converter.under(bare != null ? bare : names, bare == null, encoding, compression);
  }

  /** A writer of files that begin with a header, if one is given. */
  private TextWriter under(
      byte @Nullable [] names, boolean quotesAll, Encoding encoding, Compression compression) {
    TextBuilder header = new TextBuilder(syntax, 1, 0);
    if (names != null) {
      header.write(names);
      header.endRecord();
    }
    TextBatch line = header.build();
    return new TextWriter(
        new CsvWriter(columns, syntax.withQuotesAll(quotesAll), writer.forExcel(), isConversion),
        Arrays.copyOf(line.data(), (int) line.bytes()),
        encoding,
        compression);
  }

  /**
   * Keeps the lines of one column, under a header that gives {@code ""} the meaning that it had.
   */
  private TextWriter copyingOneColumn(
      byte @Nullable [] name, boolean quotesNulls, Encoding encoding, Compression compression) {
    if (name == null || quotesNulls) {
      return under(name == null ? null : quoted(name), quotesNulls, encoding, compression);
    }
    byte[] bare = Unquoting.of(name, syntax);
    return under(bare != null ? bare : name, bare == null, encoding, compression);
  }

  private byte[] quoted(byte[] field) {
    TextBuilder out = new TextBuilder(syntax, 1, 0);
    writer.writeBytes(new Fields(syntax).split(field, 0, field.length).value(0), true, out);
    out.endRecord();
    return out.build().record(0);
  }

  private FormatWriter forOneColumn(
      byte @Nullable [] name, Encoding encoding, Compression compression) {
    TextWriter usual = under(name, false, encoding, compression);
    if (syntax.escape() == CsvSyntax.NO_QUOTING) {
      return new OneColumnWriter(usual, null, null);
    } else if (name == null) {
      return new OneColumnWriter(usual, usual, null);
    }

    byte[] bare = Unquoting.of(name, syntax);
    return new OneColumnWriter(
        bare == null || syntax.quotesAll() ? usual : under(bare, false, encoding, compression),
        under(quoted(name), false, encoding, compression),
        bare == null ? null : under(bare, false, encoding, compression));
  }

  /** Names that the first file has are spelled as it spells them. */
  private byte[] header(@Nullable CsvHead model) {
    TextBuilder out = new TextBuilder(syntax, 1, 0);
    List<String> names = ColumnNames.of(columns);
    List<String> spelled =
        model == null || model.header().isEmpty()
            ? List.of()
            : CsvHead.withUnnamedNumbered(model.names());
    int[] known = ColumnNames.align(names, spelled);
    for (int i = 0; i < known.length; i++) {
      if (i > 0) {
        out.write(syntax.delimiter());
      }
      if (model == null || known[i] < 0 || !spelled.get(known[i]).equals(names.get(i))) {
        writer.write(names.get(i), syntax.quotesAll() || looksLikeTwoColumns(names), out);
      } else if (syntax.spellsFieldsLike(model.syntax())
          && !writer.forExcel()
          && (names.size() == model.names().size() || !looksLikeTwoColumns(names))) {
        byte[] raw = model.headerField(known[i]);
        // A lone name may have quotes only for the sake of its file's nulls.
        byte[] bare =
            model.names().size() == 1 && !syntax.quotesAll()
                ? Unquoting.of(raw, model.syntax())
                : null;
        out.write(bare != null ? bare : raw);
      } else {
        byte[] raw = model.headerField(known[i]);
        Fields field = new Fields(model.syntax()).split(raw, 0, raw.length);
        if (!writer.respell(field, 0, model.syntax(), looksLikeTwoColumns(names), out)) {
          throw model.headerIsNoText();
        }
      }
    }
    out.endRecord();
    return out.build().record(0);
  }

  /** A lone name that holds another dialect's delimiter would be read as two. */
  private static boolean looksLikeTwoColumns(List<String> names) {
    return names.size() == 1
        && names.get(0).chars().anyMatch(c -> CsvSyntax.USUAL_DELIMITERS.indexOf(c) >= 0);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public boolean accepts(Syntax other) {
    return other instanceof CsvSyntax csv
        && copiesRecordsOf(csv)
        && csv.quotesAll() == syntax.quotesAll()
        && csv.lineEnd() == syntax.lineEnd();
  }

  private boolean copiesRecordsOf(CsvSyntax other) {
    return syntax.spellsFieldsLike(other) && !writer.forExcel();
  }

  @Override
  public TextBatch convert(RowBatch batch, Task task) {
    if (batch instanceof TextBatch text && text.syntax() instanceof CsvSyntax from) {
      return convertRecords(text, from, task);
    }
    ColumnBatch values = batch.decode(allColumns);
    List<Concat.Part> parts = new ArrayList<>();
    for (Field field : values.fields()) {
      Vector texts = Cast.to(field.spelled(Storage.TEXT), values, parts.size()).get(0);
      parts.add(
          new Concat.Part(
              parts.isEmpty() ? "" : Character.toString(syntax.delimiter()),
              writer.fieldsOf(texts, field),
              false,
              syntax.nullText()));
    }
    TextBatch records = TextBatch.join(syntax, parts, "", batch.rows());
    return syntax.quotesAll() ? keepingEmptyStrings(records, values.places()) : records;
  }

  private TextBatch keepingEmptyStrings(TextBatch records, RowBatch.Places places) {
    TextBuilder out = new TextBuilder(syntax, records.rows(), records.bytes());
    Fields fields = new Fields(syntax);
    for (int row = 0; row < records.rows(); row++) {
      byte[] record = records.record(row);
      out.write(
          fields.split(record, 0, record.length).hasEmptyString(false)
              ? keepingEmptyStrings(record, places.of(row))
              : record);
      out.endRecord();
    }
    return out.build();
  }

  private TextBatch convertRecords(TextBatch batch, CsvSyntax from, Task task) {
    TextBuilder out = new TextBuilder(syntax, batch.rows(), batch.bytes());
    Rewriter rewriter = new Rewriter(from, syntax, allColumns.picks(), writer.forExcel());
    Fields fields = new Fields(from);
    boolean copies = copiesRecordsOf(from);
    boolean keptAll = from.lineEnd() == syntax.lineEnd();
    for (int row = 0; row < batch.rows(); row++) {
      int start = batch.start(row);
      int end = batch.end(row);
      boolean isAtRisk =
          syntax.quotesAll()
              && fields.split(batch.data(), start, end).hasEmptyString(from.quotesAll());
      TextBuilder to = isAtRisk ? new TextBuilder(syntax, 1, 0) : out;
      if (copies
          && (syntax.readsNullsOf(from)
              || !fields.split(batch.data(), start, end).hasQuotedNull(from.quotesAll()))) {
        to.write(batch.data(), start, end - start);
        to.endRecord();
      } else if (rewriter.rewrite(batch.data(), start, end, to)) {
        keptAll = false;
      } else {
        throw Transcoding.notText(batch.places().of(row), from.charset());
      }
      if (isAtRisk) {
        byte[] record = to.build().record(0);
        byte[] bare = keepingEmptyStrings(record, batch.places().of(row));
        out.write(bare);
        out.endRecord();
        keptAll &= bare.length == record.length;
      }
    }
    if (!keptAll && !isConversion) {
      task.note(
          0,
          new Finding(
              Finding.Kind.RE_ENCODED,
              "rows were rewritten in the first file's CSV dialect; the values are the same"));
    }
    return out.build();
  }

  private byte[] keepingEmptyStrings(byte[] record, String place) {
    byte[] bare = Unquoting.of(record, syntax);
    if (bare == null) {
      throw new BadInputException(
          place
              + ": an empty string would be read as null, since this record and the header would quote every field;"
              + " write JSON Lines or Parquet, or unquote a name in the first file's header");
    }
    return bare;
  }
}
