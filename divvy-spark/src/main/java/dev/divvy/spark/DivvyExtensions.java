package dev.divvy.spark;

import dev.divvy.spark.internal.extension.WriteRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.slf4j.LoggerFactory;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Has an unchanged Spark job write files of {@code spark.divvy.fileSize}, and takes the cost out of
 * a {@code coalesce} or {@code repartition} just before a write.
 *
 * <pre>{@code
 * spark-submit --jars divvy-all.jar \
 *   --conf spark.sql.extensions=dev.divvy.spark.DivvyExtensions job.py
 * }</pre>
 */
public final class DivvyExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  /** Nothing that the extension builds on is a stable interface of Spark's. */
  private static final String TESTED_VERSIONS = "(3\\.5|4\\.[0-3])\\..*";

  /** Spark calls this. */
  public DivvyExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    String version = org.apache.spark.package$.MODULE$.SPARK_VERSION();
    if (version.matches(TESTED_VERSIONS)) {
      extensions.injectPreCBORule(WriteRule::new);
    } else {
      LoggerFactory.getLogger(DivvyExtensions.class)
          .warn("Divvy stands aside, since it knows Spark 3.5 to 4.3 and this is {}", version);
    }
    return BoxedUnit.UNIT;
  }
}
