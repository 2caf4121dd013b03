package dev.divvy.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Command lines that run a main class, followed by its arguments, with one tool's jars. Heap and
 * collector are the JVM's defaults.
 *
 * @param target the folder where Maven left this module's classes and each tool's class path
 */
record Jvms(Path target) {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** Spark and its Kryo reach into these packages, and spark-submit would open them too. */
  private static final List<String> SPARK_OPTIONS =
      Stream.of("java.lang.invoke", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar")
          .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
          .toList();

  List<String> divvy(String... program) throws IOException {
    return java(jars("divvy"), List.of(), program);
  }

  /** With the jars of the command line, which has all formats. */
  List<String> table(String... program) throws IOException {
    Path cli = target.resolve("../../divvy-cli/target/classpath");
    return java(Files.readString(cli), List.of(), program);
  }

  List<String> duckDb(String... program) throws IOException {
    return java(jars("duckdb"), List.of(), program);
  }

  List<String> spark(String... program) throws IOException {
    return java(jars("spark"), SPARK_OPTIONS, program);
  }

  List<String> divvyOnSpark(String... program) throws IOException {
    return java(jars("spark") + File.pathSeparator + jars("divvy"), SPARK_OPTIONS, program);
  }

  private String jars(String tool) throws IOException {
    return Files.readString(target.resolve(tool + ".classpath"));
  }

  private List<String> java(String jars, List<String> options, String... program) {
    List<String> command =
        new ArrayList<>(
            List.of(JAVA, "-cp", target.resolve("classes") + File.pathSeparator + jars));
    command.addAll(options);
    command.addAll(List.of(program));
    return command;
  }
}
