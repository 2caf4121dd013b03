package dev.divvy.spark.internal.extension;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.text.Amounts;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Decides how a write's files are sized, and marks it for the {@link JoiningProtocol}. It takes out
 * a last {@code coalesce} or {@code repartition}, whose number of files the protocol then makes.
 */
public final class WriteRule extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(WriteRule.class);
  private static final String ENABLED = "spark.divvy.enabled";
  private static final String FILE_SIZE = "spark.divvy.fileSize";
  private static final String SHUFFLE = "spark.divvy.shuffle";

  private final SparkSession session;

  /** Takes the session whose optimizer it is part of. */
  public WriteRule(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof InsertIntoHadoopFsRelationCommand command) {
      try {
        FileWrite write = new FileWrite(command, session);
        return JoinSpec.isAmong(write.options) ? plan : rewrite(write);
      } catch (StandAside e) {
        LOG.info("Divvy stands aside for {}, since {}", command.outputPath(), e.getMessage());
      } catch (LinkageError e) {
        LOG.warn("Divvy stands aside, since this build of Spark differs from Apache's", e);
      }
    } else if (plan instanceof V2WriteCommand
        || plan instanceof DataWritingCommand
        || plan instanceof SaveIntoDataSourceCommand) {
      LOG.info("Divvy stands aside for {}, since it is no write of plain files", plan.nodeName());
    }
    return plan;
  }

  private LogicalPlan rewrite(FileWrite write) {
    StandAside.when(!write.isOn(ENABLED), ENABLED + " is false");
    TextDialect text = Obstacles.check(write);
    Query query = new Query(write.command.query());
    List<Attribute> keys = write.keys();
    if (query.lastStep() instanceof Repartition last) {
      StandAside.when(
          last.shuffle() && query.isReadInFewerThan(last.numPartitions()),
          "its repartition gives the write more tasks than the input has");
      StandAside.when(
          last.shuffle() && query.scatters(keys),
          "without its repartition, each task would write a file into every folder");
      String call = (last.shuffle() ? "repartition(" : "coalesce(") + last.numPartitions() + ")";
      return marked(
          write,
          query.withoutLastStep(),
          new JoinSpec(Goal.partitions(last.numPartitions()), last.shuffle(), text),
          "joins the tasks' files in place of " + call);
    }
    StandAside.when(
        query.lastStep() instanceof RepartitionByExpression,
        "the job has said which rows share a file");
    StandAside.when(query.isSortedWithinPartitions(), "each file is sorted by itself");

    Goal size = fileSizeOf(write);
    JoinSpec spec = new JoinSpec(size, !query.hasChosenPartitions(), text);
    String change = "makes files of " + Amounts.bytes(size.amount());
    if (!query.scatters(keys)
        || !query.mayBeShuffledBy(keys)
        || !write.isOn(SHUFFLE)
        || !write.settings.adaptiveExecutionEnabled()) {
      return marked(write, write.command.query(), spec, change);
    }
    LogicalPlan shuffled =
        Scala.create(
            RebalancePartitions.class,
            Scala.seqOf(keys),
            write.command.query(),
            Option.empty(),
            Option.apply(size.amount()));
    return marked(write, shuffled, spec, "shuffles by the folders' keys, and " + change);
  }

  private static LogicalPlan marked(
      FileWrite write, LogicalPlan query, JoinSpec spec, String change) {
    LogicalPlan marked = write.with(query, spec.toOptions());
    // Spark has no such option for one write. The protocol passes on all that are not marked.
    write.settings.setConfString(
        SQLConf.FILE_COMMIT_PROTOCOL_CLASS().key(), JoiningProtocol.class.getName());
    LOG.info("Divvy {} for {}", change, write.command.outputPath());
    return marked;
  }

  private static Goal fileSizeOf(FileWrite write) {
    try {
      long bytes = Amounts.parseBytes(write.setting(FILE_SIZE, "128MB"));
      return new Goal(Goal.Unit.BYTES, bytes, Goal.DEFAULT_TOLERANCE);
    } catch (BadInputException e) {
      throw new BadInputException(FILE_SIZE + ": " + e.getMessage(), e);
    }
  }
}
