package dev.divvy.connectors;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Submits the bundle to one executor process, which learns of the server only through Spark. */
record SparkSubmit(Path folder, Map<String, String> hadoopSettings) {
  private static final Path BUNDLE = Path.of("../divvy-all/target/divvy-all.jar").toAbsolutePath();

  Run.Result run(String... arguments) throws IOException, InterruptedException {
    return run(Map.of(), arguments);
  }

  Run.Result run(Map<String, String> environment, String... arguments)
      throws IOException, InterruptedException {
    Path home = folder.resolve("spark");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(org.apache.spark.launcher.JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", install(home) + "/*"));
    command.addAll(
        List.of("org.apache.spark.deploy.SparkSubmit", "--master", "local-cluster[1,1,1024]"));
    command.addAll(List.of("--conf", "spark.ui.enabled=false"));
    command.addAll(List.of("--conf", "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1"));
    hadoopSettings.forEach(
        (name, value) -> command.addAll(List.of("--conf", "spark.hadoop." + name + "=" + value)));
    command.add(BUNDLE.toString());
    command.addAll(List.of(arguments));
    Map<String, String> variables = new HashMap<>(environment);
    variables.putAll(
        Map.of(
            "SPARK_HOME", home.toString(),
            "SPARK_SCALA_VERSION", "2.13",
            "SPARK_LOCAL_IP", "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME", "127.0.0.1"));
    return new Run(folder, variables, command).finish();
  }

  /** This module's class path has Spark and the connectors, and nothing of Divvy. */
  private static Path install(Path home) throws IOException {
    Path jars = Files.createDirectories(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    String[] entries = System.getProperty("java.class.path").split(File.pathSeparator, -1);
    for (int i = 0; i < entries.length; i++) {
      if (entries[i].endsWith(".jar") && !entries[i].contains("minicluster")) {
        Files.createSymbolicLink(jars.resolve(i + ".jar"), Path.of(entries[i]));
      }
    }
    return jars;
  }
}
