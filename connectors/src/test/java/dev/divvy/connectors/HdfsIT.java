package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.connectors.Run.Result;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A name node and a data node, which listen on 127.0.0.1. */
class HdfsIT extends StorageContract {
  private static final long BLOCK_BYTES = DFSConfigKeys.DFS_BLOCK_SIZE_DEFAULT;
  private static MiniDFSCluster cluster;

  @BeforeAll
  static void start(@TempDir File folder) throws IOException {
    Configuration settings = new Configuration();
    // Closing a file would otherwise often wait 400 ms.
    settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 5);
    settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 12);
    cluster = new MiniDFSCluster.Builder(settings, folder).build();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void compactsInPlace() throws Exception {
    for (int i = 0; i < 5; i++) {
      put("small/in/" + i + ".csv", rows(10 * i, 10 * i + 10));
    }
    String all = Files.writeString(local.resolve("all.csv"), rows(0, 50)).toString();

    succeeds("rebalance", uri("small/in"), "--in-place", "--min-age", "0");

    assertThat(filesUnder("small")).hasSize(1);
    succeeds("verify", all, uri("small/in"), "--ordered");
  }

  @Test
  void leavesNothingWhenTheQuotaOfNamesRunsOut() throws Exception {
    // The folder itself, the workspace with its lock and two folders, and two of the four files.
    limit("few-names", 7, HdfsConstants.QUOTA_DONT_SET);

    assertRefusedHalfway("few-names", settings(), "quota");
  }

  @Test
  void leavesNothingWhenTheQuotaOfBytesRunsOut() throws Exception {
    // An open file counts as a whole block, so the first files fit, and the last does not.
    limit("few-bytes", HdfsConstants.QUOTA_DONT_SET, BLOCK_BYTES + 5_000);

    assertRefusedHalfway("few-bytes", settings(), "quota");
  }

  @Test
  void keepsASecondWriterOut() throws Exception {
    String in = Files.writeString(local.resolve("in.csv"), rows(0, 10)).toString();
    String rows = rows(0, 500_000);
    Run first = start(settings(), "coalesce", "-", "--format", "csv", "-o", uri("two/out.csv"));
    Result second;
    // The first writer holds its lock for as long as its input is open.
    try (OutputStream input = first.input()) {
      input.write(rows.getBytes(UTF_8));
      input.flush();
      for (int wait = 0; wait < 600 && !exists("two/.out.csv.divvy/staged"); wait++) {
        Thread.sleep(100);
      }
      second = divvy("coalesce", in, "-o", uri("two/out.csv"));
    }

    assertThat(first.finish().code()).isZero();
    assertThat(second.code()).as(second.text()).isEqualTo(3);
    assertThat(second.text()).contains("another run holds its lock");
    assertThat(filesUnder("two")).containsExactly("out.csv");
    assertThat(get("two/out.csv")).isEqualTo(rows);
  }

  @Test
  void doesNotTakeSafeModeForAnotherWriter() throws Exception {
    String in = Files.writeString(local.resolve("in.csv"), rows(0, 10)).toString();
    put("safe/.out.csv.divvy/lock", "");
    cluster.getFileSystem().setSafeMode(SafeModeAction.ENTER);
    try {
      Result result = divvy("coalesce", in, "-o", uri("safe/out.csv"));

      assertThat(result.code()).as(result.text()).isEqualTo(3);
      assertThat(result.text()).contains("safe mode").hasLineCount(1);
    } finally {
      cluster.getFileSystem().setSafeMode(SafeModeAction.LEAVE);
    }
  }

  private static boolean exists(String path) throws IOException {
    return cluster.getFileSystem().exists(new Path("/" + path));
  }

  private static void limit(String folder, long names, long bytes) throws IOException {
    cluster.getFileSystem().mkdirs(new Path("/" + folder));
    cluster.getFileSystem().setQuota(new Path("/" + folder), names, bytes);
  }

  @Override
  String uri(String path) {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + "/" + path;
  }

  @Override
  Map<String, String> settings() {
    return Map.of("dfs.replication", "1");
  }

  @Override
  String get(String path) throws IOException {
    try (InputStream in = cluster.getFileSystem().open(new Path("/" + path))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Override
  void put(String path, String text) throws IOException {
    try (OutputStream out = cluster.getFileSystem().create(new Path("/" + path))) {
      out.write(text.getBytes(UTF_8));
    }
  }

  @Override
  List<String> filesUnder(String folder) throws IOException {
    List<String> names = new ArrayList<>();
    RemoteIterator<LocatedFileStatus> files =
        cluster.getFileSystem().listFiles(new Path("/" + folder), true);
    while (files.hasNext()) {
      names.add(files.next().getPath().getName());
    }
    return names;
  }

  @Test
  void anInstalledDivvyNamesTheCommandThatAddsTheConnector() throws Exception {
    Installed divvy = install();
    Result missing = new Run(local, divvy.variables(), divvy.read()).finish();
    assertThat(missing.code()).as(missing.text()).isEqualTo(2);
    String command = missing.text().replaceFirst(".*; add it with: ", "");
    Result added = new Run(local, divvy.variables(), List.of("sh", "-c", command)).finish();

    assertThat(added.code()).as(added.text()).isZero();
    assertThat(new Run(local, divvy.variables(), divvy.read()).finish())
        .isEqualTo(new Result(0, rows(0, 3)));
    assertThat(divvy.home().resolve("share/connectors/target")).doesNotExist();
  }
}
