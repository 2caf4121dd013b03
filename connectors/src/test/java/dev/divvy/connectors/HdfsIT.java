package dev.divvy.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A name node and a data node, which listen on 127.0.0.1. */
class HdfsIT extends StorageContract {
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

  @Override
  String uri(String path) {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + "/" + path;
  }

  @Override
  String options() {
    return "-Ddivvy.hadoop.dfs.replication=1";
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
}
