package dev.divvy.spark.internal.extension;

import dev.divvy.error.BadInputException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Joins and cuts the files of one run of CSV or JSON. It moves whole records as bytes, through
 * Hadoop's codecs, so whatever Spark's options have made of the values stays.
 */
final class TextJoiner {
  private static final int BUFFER = 256 << 10;

  /** Takes some bytes of a record. */
  private interface Receiver {
    void accept(byte[] bytes, int from, int to, boolean endsRecord) throws IOException;
  }

  private final WorkFolder.Attempt attempt;
  private final TextDialect dialect;
  private final boolean isBySize;
  private final Run run;
  private final String suffix;
  private final @Nullable CompressionCodec codec;
  private final byte[] buffer = new byte[BUFFER];
  private final ByteArrayOutputStream header = new ByteArrayOutputStream();
  private final List<Path> outputs = new ArrayList<>();
  private OutputStream out = OutputStream.nullOutputStream();

  // In bytes if the files are to have a size, and otherwise in records.
  private long total;
  private long done;

  private boolean isFull = true;

  TextJoiner(
      WorkFolder.Attempt attempt,
      TextDialect dialect,
      boolean isBySize,
      Configuration settings,
      Run run) {
    this.attempt = attempt;
    this.dialect = dialect;
    this.isBySize = isBySize;
    this.run = run;
    Path first = new Path(run.inputs().get(0).path());
    this.suffix = first.getName().replaceFirst("^[^.]*", "");
    this.codec = codecOf(first, settings);
  }

  /** The one that Spark has chosen. */
  private static @Nullable CompressionCodec codecOf(Path file, Configuration settings) {
    JobContext job = new JobContextImpl(settings, new JobID());
    return FileOutputFormat.getCompressOutput(job)
        ? ReflectionUtils.newInstance(
            FileOutputFormat.getOutputCompressorClass(job, GzipCodec.class), settings)
        : new CompressionCodecFactory(settings).getCodec(file);
  }

  List<Path> join() throws IOException {
    if (run.outputs() > 1) {
      readAll((bytes, from, to, endsRecord) -> total += weightOf(to - from, endsRecord));
    }
    try {
      readAll(this::write);
      if (outputs.isEmpty()) {
        startFile();
      }
    } finally {
      out.close();
    }
    return outputs;
  }

  private long weightOf(int bytes, boolean endsRecord) {
    return isBySize ? bytes : endsRecord ? 1 : 0;
  }

  private void write(byte[] bytes, int from, int to, boolean endsRecord) throws IOException {
    if (isFull) {
      startFile();
    }
    out.write(bytes, from, to - from);
    done += weightOf(to - from, endsRecord);
    isFull =
        endsRecord
            && outputs.size() < run.outputs()
            && done >= (long) ((double) total * outputs.size() / run.outputs());
  }

  private void startFile() throws IOException {
    out.close();
    Path path = attempt.newPath(suffix);
    outputs.add(path);
    out = attempt.files.create(path, false);
    out = new BufferedOutputStream(codec == null ? out : codec.createOutputStream(out), BUFFER);
    header.writeTo(out);
  }

  private void readAll(Receiver receiver) throws IOException {
    for (WorkFile file : run.inputs()) {
      try (InputStream stored = attempt.files.open(new Path(file.path()));
          InputStream in = codec == null ? stored : codec.createInputStream(stored)) {
        read(in, receiver);
      }
    }
  }

  /** The records after the header are told apart only if there is more than one output. */
  private void read(InputStream in, Receiver receiver) throws IOException {
    TextDialect.Scanner scanner = dialect.scanner();
    boolean isInHeader = dialect.hasHeader();
    boolean isInRecord = false;
    header.reset();
    for (int size; (size = in.readNBytes(buffer, 0, BUFFER)) > 0; ) {
      TaskContext.get().killTaskIfInterrupted();
      for (int from = 0, to; from < size; from = to) {
        int end = isInHeader || run.outputs() > 1 ? scanner.endOfRecord(buffer, from, size) : size;
        isInRecord = end < 0;
        to = isInRecord ? size : end;
        if (isInHeader) {
          header.write(buffer, from, to - from);
          isInHeader = isInRecord;
        } else {
          receiver.accept(buffer, from, to, !isInRecord);
        }
      }
    }
    if (isInRecord) {
      throw new BadInputException(
          "Divvy cannot tell where the records of this text end; set spark.divvy.enabled to false");
    }
  }
}
