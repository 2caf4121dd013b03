package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.util.ZstdVersion;
import dev.divvy.internal.bridge.Training;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.OSInfo;

/**
 * Runs each command once on a few rows. The launcher records the classes that this loads and
 * archives them, which takes most of the JVM's start-up out of every later run.
 */
public final class CdsTraining {
  private CdsTraining() {}

  /**
   * Takes two folders to make: one to work in, and one for what later runs will use. A third
   * argument asks for S3 and Iceberg too, which would add 5 s to the wheel's first run.
   */
  public static void main(String[] args) throws IOException {
    unpackCodecs(Files.createDirectories(Path.of(args[1])));
    Path in = Files.createDirectories(Path.of(args[0], "in"));
    String rest = ",1.50,2024-03-01,2024-03-01 10:00:00,true\n";
    Files.writeString(
        in.resolve("1.csv"),
        "key,id,text,price,day,time,flag\n"
            + ("a,1,\"x, y\"" + rest + "b,2," + rest).repeat(10_000));
    Files.writeString(in.resolve("2.csv"), "key,id,text,price,day,time,flag\nc,3,w" + rest.strip());
    Files.writeString(
        Path.of(args[0], "nested.jsonl"),
        "{\"key\":\"a\",\"at\":{\"x\":0.5,\"on\":true},\"ids\":[1,2],\"note\":null}\n".repeat(100));
    PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    List<String> lines =
        List.of(
            "--help",
            "rebalance --help",
            "vacuum --help-all",
            "inspect @in --by key",
            "coalesce @in -o @all.csv",
            "repartition @in -o @out -n 3 --json",
            "rebalance @in -o @out --size 200KB --overwrite",
            "rebalance @in -o @keys --partition-by key --memory 1KB",
            "repartition @keys -o @packed --by id --flatten --to jsonl --compression gzip",
            "verify @in @packed",
            "rebalance @out --in-place --min-age 0",
            "rebalance @in -o @small --to parquet --infer-types -n 9",
            "rebalance @small -o @joined -n 1",
            "rebalance @small -o @filed --partition-by key",
            "repartition @small -o @dealt -n 2 --by id --bloom-filter id",
            "rebalance @joined -o @zstd --compression zstd",
            "inspect @small --by id",
            "rebalance @small -o @sorted --sort-by text,id -n 1",
            "rebalance @in -o @days --partition-by d=month(time) --cluster-by id,price",
            "verify @small @joined",
            "rebalance @small -o @back.csv",
            "rebalance @small -o @all.arrow",
            "coalesce @all.arrow -o @again.parquet",
            "rebalance @in -o @typed.parquet --infer-types",
            "rebalance @nested.jsonl -o @nested --to parquet -n 2",
            "rebalance @nested.jsonl -o @logs --partition-by key",
            "rebalance @nested -o @back.jsonl",
            "rebalance @nested.jsonl -o @grown --append --to parquet --partition-by key",
            "rebalance @back.jsonl @nested.jsonl -o @grown --append --to parquet --partition-by key");
    for (String line : lines) {
      String[] words =
          Arrays.stream(line.split(" "))
              .map(word -> word.replace("@", args[0] + "/"))
              .toArray(String[]::new);
      if (Main.run(words, new Console(nowhere, System.err, 0, new Chart(80, true))) != 0) {
        throw new IllegalStateException("divvy " + line + " failed");
      }
    }
    for (Training module : ServiceLoader.load(Training.class)) {
      if (args.length > 2 || !module.isExtra()) {
        module.run(Files.createTempDirectory(Path.of(args[0]).toRealPath(), "module"));
      }
    }
  }

  /** Each codec would otherwise unpack its native code in every run, which takes 30 ms or more. */
  private static void unpackCodecs(Path folder) throws IOException {
    String snappy = System.mapLibraryName("snappyjava");
    unpack(
        OSInfo.class.getResource(
            "native/" + OSInfo.getNativeLibFolderPathForCurrentOS() + "/" + snappy),
        folder.resolve(snappy));
    String zstd = System.mapLibraryName("zstd-jni-" + ZstdVersion.VERSION);
    String system = System.getProperty("os.name").equals("Linux") ? "linux" : "darwin";
    unpack(
        ZstdVersion.class.getResource(
            "/" + system + "/" + System.getProperty("os.arch") + "/" + zstd),
        folder.resolve("libzstd"));
  }

  private static void unpack(@Nullable URL packed, Path library) throws IOException {
    if (packed == null) {
      return;
    }
    try (InputStream in = packed.openStream()) {
      Files.copy(in, library);
      System.load(library.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError e) {
      Files.delete(library); // The folder allows no programs.
    }
  }
}
