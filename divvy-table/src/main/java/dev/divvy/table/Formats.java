package dev.divvy.table;

import dev.divvy.error.BadInputException;
import dev.divvy.table.csv.CsvDecoder;
import dev.divvy.table.csv.CsvEncoder;
import dev.divvy.table.format.Decoder;
import dev.divvy.table.format.Encoder;
import dev.divvy.table.format.Suffix;
import dev.divvy.table.option.Format;
import dev.divvy.table.text.Rejects;
import dev.divvy.table.text.TextFiles;
import dev.divvy.table.type.Column;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one place that knows every format. */
final class Formats {
  private Formats() {}

  static Decoder decoder(DataFiles data, ReadOptions options, @Nullable Rejects rejects) {
    Format format = data.suffix().format();
    return switch (format) {
      case CSV, TSV ->
          new CsvDecoder(
              new TextFiles(data.files(), options.encoding, rejects), options.csv(format));
      case JSONL, PARQUET ->
          throw new BadInputException(format + " cannot be read; convert it to CSV first");
    };
  }

  /**
   * Makes the encoder of an output.
   *
   * @param input the dataset whose dialect or schema the output keeps, if there is one
   */
  static Encoder encoder(
      Suffix output,
      Supplier<List<Column>> columns,
      @Nullable Dataset input,
      CsvEncoder.Options csv) {
    Decoder decoder = input == null ? null : input.decoder();
    return switch (output.format()) {
      case CSV, TSV -> {
        Character delimiter = csv.delimiter();
        if (delimiter == null && (input == null || input.suffix().format() != output.format())) {
          delimiter = output.format() == Format.TSV ? '\t' : ',';
        }
        yield CsvEncoder.create(
            columns.get(),
            decoder,
            new CsvEncoder.Options(delimiter, csv.header(), csv.forExcel()),
            output.compression());
      }
      case JSONL, PARQUET ->
          throw new BadInputException(output.format() + " cannot be written; write CSV");
    };
  }
}
