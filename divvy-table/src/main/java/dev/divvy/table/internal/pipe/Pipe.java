package dev.divvy.table.internal.pipe;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Decision;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.EncodingSeen;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * Runs a program on each partition, as one job.
 *
 * <ol>
 *   <li>A {@link PipeTask} writes its rows to a {@link ChildProcess}, whose output goes to a file
 *       in the {@link WorkFolder}.
 *   <li>{@link PrintedFiles} makes those files an input like any other.
 * </ol>
 *
 * Whatever follows may read that input as often as it likes, and no program runs again.
 */
public final class Pipe {
  private static final Option AS = new Option("PipeOptions", "as", null);
  private static final Option OUT_SCHEMA = new Option("PipeOptions", "outSchema", null);

  private final Relation rows;
  private final PipeSpec spec;
  private final FileFormat format;
  private final FormatWriter writer;

  private Pipe(Relation rows, PipeSpec spec) {
    this.rows = rows;
    this.spec = spec;
    this.format = spec.format() != null ? spec.format() : usualFormat(rows);
    this.writer = writerOf(rows, format);
  }

  /** Returns the rows that were printed, with a partition for each program that printed any. */
  public static Lineage run(Relation rows, PipeSpec spec) {
    Pipe pipe = new Pipe(rows, spec);
    WorkFolder folder = WorkFolder.create(spec.workDir(), rows.runner());
    try (Job job = rows.runner().startJob("pipe").withoutAdvice()) {
      return pipe.run(folder, job);
    } catch (RuntimeException | Error e) {
      folder.delete();
      throw e;
    }
  }

  /**
   * A refusal of what a program has printed names the options of an input. This adds the pipe's.
   */
  public static BadInputException withWayOut(BadInputException fault) {
    Message text = fault.text();
    if (!text.toString().contains(PipeTask.FILE_NAME)) {
      return fault;
    } else if (text.parts().contains(Option.NO_HEADER)) {
      text = Message.of(text, "\na program that prints no header needs ", AS.with("jsonl"));
    } else if (names(text, Option.SCHEMA)) {
      text =
          Message.of(
              text,
              "\nthose are for the input; what a program prints gets its types from ",
              OUT_SCHEMA);
    } else if (names(text, Option.REJECTS)) {
      text = Message.of(text, "\n", Option.REJECTS, " is only for the input, so mend the program");
    } else {
      return fault;
    }
    return fault instanceof BadFileException file
        ? new BadFileException(file.kind(), file.path(), text, fault)
        : new BadInputException(text, fault);
  }

  private static boolean names(Message text, Option option) {
    return text.parts().stream()
        .anyMatch(part -> part instanceof Option named && named.method().equals(option.method()));
  }

  /** Of the text formats, only JSON Lines keeps nesting, and tells numbers and nulls from text. */
  private static FileFormat usualFormat(Relation rows) {
    return rows.scans().isEmpty() || rows.scans().get(0).format().traits().storesTypes()
        ? FileFormats.named("jsonl")
        : rows.scans().get(0).format();
  }

  private static FormatWriter writerOf(Relation rows, FileFormat format) {
    if (!format.traits().isDelimited()) {
      rows.scans().forEach(TableScan::requireTextNames);
    }
    return format.writer(
        new FileFormat.WriteRequest(
            rows.columns()::all,
            Compression.NONE,
            rows.scans().stream().map(TableScan::reader).toList(),
            rows.properties().keepsColumns(),
            false,
            null,
            WriteSpec.uncompressed(),
            null));
  }

  private Lineage run(WorkFolder folder, Job job) {
    Plan<RowRef> fed = rows.plan();
    List<InputFile> files = runOn(fed, folder, true, job);
    if (files.isEmpty()) {
      // Only the program knows which columns it makes of a header.
      files = runOn(Plan.empty("no rows", 1), folder, false, job);
    }
    rows.scans().forEach(TableScan::requireUnchanged);
    EncodingSeen.requireOne(job.notes(EncodingSeen.class));
    List<Serializable> notes =
        job.notes(Serializable.class).stream()
            .filter(note -> !(note instanceof Decision || note instanceof EncodingSeen))
            .toList();

    List<InputFile> filled = files.stream().filter(file -> file.size() > 0).toList();
    PrintedFiles printed = new PrintedFiles(rows, format, !writer.omitsHeader(), spec.schema());
    TableScan.Feed feed =
        new TableScan.Feed(
            rows.inputs(),
            rows.allScans(),
            "%s ran on %s as %s"
                .formatted(
                    spec.command().get(0).replaceFirst("(?s).*/", ""),
                    Amounts.count(files.size(), "partition"),
                    format),
            filled.isEmpty());
    Lineage.Input input =
        feed.printedNothing() ? printed.inputOfNothing(files.get(0)) : printed.inputOf(filled);
    LostHeader.refuse(rows, fed, input, AS.with("jsonl"), job);
    return Lineage.read(rows.divvy(), input)
        .then(
            read -> {
              read.scans().get(0).markPrinted(feed, notes);
              return feed.printedNothing() ? withUsualColumns(read) : read;
            });
  }

  private List<InputFile> runOn(Plan<RowRef> plan, WorkFolder folder, boolean skipsEmpty, Job job) {
    long earlier = rows.allScans().stream().filter(scan -> scan.feed().isPresent()).count();
    String ofPipe = earlier == 0 ? "" : " of pipe " + (earlier + 1);
    return job
        .run(
            "pipe",
            plan,
            new PipeTask(spec.command(), spec.environment(), writer, folder, ofPipe, skipsEmpty))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Programs that print nothing are taken for filters, which keep the columns. */
  private Relation withUsualColumns(Relation nothing) {
    List<Column> columns =
        TargetSchema.of(
                ReadSpec.plain(null).withSchema(spec.schema()),
                List.of(),
                List.of(rows.columns().all()),
                true)
            .applyTo(rows.columns().all());
    return Relation.of(
        rows.divvy(),
        nothing.rows(),
        Columns.of(columns.stream().map(Column::unformatted).toList()),
        nothing.scans(),
        new Relation.Properties(true, false, false));
  }
}
