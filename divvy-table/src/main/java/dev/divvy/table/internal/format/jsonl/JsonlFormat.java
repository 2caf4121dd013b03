package dev.divvy.table.internal.format.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.format.text.FirstLines;
import dev.divvy.table.internal.format.text.TextFiles;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Split;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;

/** JSON Lines: one JSON value a line. */
public final class JsonlFormat extends FileFormat {
  public JsonlFormat() {
    super("jsonl", List.of(".jsonl", ".ndjson", ".json"), new Traits(false, true, false, null));
  }

  @Override
  public FormatReader reader(ReadRequest request) {
    Charset encoding =
        Charset.forName(request.options().formatOptions().get("encoding", String.class, "UTF-8"));
    return new JsonlReader(new TextFiles(request.inputs(), encoding, true, request.rejects()));
  }

  /** Records that are only moved need no columns. */
  @Override
  public FormatWriter writer(WriteRequest request) {
    boolean isMoved = request.keepsColumns() && request.firstInput() instanceof JsonlReader;
    return JsonlWriter.create(
        isMoved ? List.of() : request.columns().get(), request.firstInput(), request.compression());
  }

  @Override
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    return OptionalLong.of(
        TextFiles.count(
            new JsonlReader(new TextFiles(List.of(file), UTF_8, true, null))
                .read(Split.whole(0), task)));
  }

  @Override
  public boolean resembles(InputFile file, InputFile model) {
    return !FirstLines.keys(file).isEmpty();
  }

  /** Records name their own columns, so all files that can be opened go together. */
  @Override
  public List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    List<InputFile> readable = new ArrayList<>();
    for (InputFile file : request.inputs()) {
      try {
        reader(
            new ReadRequest(
                List.of(new DataFile(file, PartitionValues.NONE)),
                request.options(),
                null,
                List.of(),
                request.runner()));
        readable.add(file);
      } catch (BadInputException e) {
        damaged.accept(file, e);
      }
    }
    return readable.isEmpty() ? List.of() : List.of(readable);
  }
}
