package dev.divvy.spark.internal.extension;

import dev.divvy.error.BadInputException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.internal.SQLConf;
import scala.Tuple2;

/** Spark's command to write plain files, by path or for a table, with its session's settings. */
final class FileWrite {
  // The positions of the command's fields.
  private static final int KEYS = 3;
  private static final int OPTIONS = 6;
  private static final int QUERY = 7;

  final InsertIntoHadoopFsRelationCommand command;
  final SQLConf settings;

  /** By their names in lower case. */
  final Map<String, String> options = new HashMap<>();

  private final SparkSession session;

  FileWrite(InsertIntoHadoopFsRelationCommand command, SparkSession session) {
    this.command = command;
    this.session = session;
    this.settings = session.sessionState().conf();
    for (Tuple2<?, ?> option : Scala.listOf(command.options(), Tuple2.class)) {
      if (option._2() != null) {
        options.put(option._1().toString().toLowerCase(Locale.ROOT), option._2().toString());
      }
    }
  }

  String option(String name, String otherwise) {
    return options.getOrDefault(name.toLowerCase(Locale.ROOT), otherwise);
  }

  boolean flag(String name, boolean otherwise) {
    return Boolean.parseBoolean(option(name, String.valueOf(otherwise)));
  }

  /** A setting of the session, unless the write has an option of the same name. */
  String setting(String name, String otherwise) {
    return option(name, settings.getConfString(name, otherwise));
  }

  /** The same for a switch that is on by default. */
  boolean isOn(String name) {
    String value = setting(name, "true").strip();
    if (!value.matches("(?i)true|false")) {
      throw new BadInputException(name + " is true or false, and not '" + value + "'");
    }
    return Boolean.parseBoolean(value);
  }

  Configuration hadoopSettings() {
    return session.sessionState().newHadoopConfWithOptions(command.options());
  }

  /** The columns of its partition folders. */
  List<Attribute> keys() {
    return Scala.listAt(command, KEYS, Attribute.class);
  }

  /** The same command on other rows, with more options. */
  LogicalPlan with(LogicalPlan query, Map<String, String> more) {
    Object[] fields = new Object[command.productArity()];
    Arrays.setAll(fields, command::productElement);
    fields[QUERY] = query;
    more.forEach(
        (name, value) ->
            fields[OPTIONS] =
                Scala.call(
                    scala.collection.immutable.Map.class, fields[OPTIONS], "updated", name, value));
    LogicalPlan copy = Scala.create(InsertIntoHadoopFsRelationCommand.class, fields);
    copy.copyTagsFrom(command);
    return copy;
  }
}
