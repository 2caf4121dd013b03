package dev.divvy.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/**
 * A cluster of two executors that are processes of their own. Its workers go by two names of this
 * machine, since Spark runs a speculative task only on another host.
 */
final class TwoHosts implements AutoCloseable {
  final SparkSession spark;
  private final List<RpcEnv> daemons = new ArrayList<>();

  TwoHosts(SparkConf conf) throws IOException {
    Path home = Path.of(System.getenv("SPARK_HOME"));
    Files.createDirectories(home.resolve("jars"));
    Files.writeString(home.resolve("RELEASE"), "");
    SparkConf own = new SparkConf().set("spark.master.rest.enabled", "false");
    daemons.add(Master.startRpcEnvAndEndpoint("127.0.0.1", 0, 0, own)._1());
    String[] master = {daemons.get(0).address().toSparkURL()};
    for (String host : List.of("127.0.0.1", "localhost")) {
      String work = home.resolve("work-" + host).toString();
      daemons.add(
          0,
          Worker.startRpcEnvAndEndpoint(
              host,
              0,
              0,
              1,
              1024,
              master,
              work,
              Option.apply(daemons.size()),
              own,
              Option.empty()));
    }
    conf.setMaster(master[0])
        .setAppName("divvy")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.locality.wait", "0")
        .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    spark = SparkSession.builder().config(conf).getOrCreate();
  }

  @Override
  public void close() {
    spark.stop();
    daemons.forEach(RpcEnv::shutdown);
  }
}
