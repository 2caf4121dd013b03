package dev.divvy.table.internal.sort;

import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeySurvey;
import dev.divvy.table.internal.compute.TextSurvey;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the first pass of a sort finds in one partition.
 *
 * @param surveys one for each term whose text may stand for something else
 */
public record SortMeasurement(BlockSizes sizes, List<TextSurvey> surveys) implements Serializable {
  /** Reads no row, unless some term needs a survey. */
  public static Action<RowRef, SortMeasurement> gauge(Ordering ordering) {
    KeySurvey survey = surveyOf(ordering);
    return (partition, blocks, task) -> {
      List<TextSurvey> seen = survey.start();
      return new SortMeasurement(
          BlockSizes.<RowRef>gauge().run(partition, survey.watch(blocks, seen, task), task), seen);
    };
  }

  private static KeySurvey surveyOf(Ordering ordering) {
    Map<KeyExpression, TextType.Unknown> unknown = new LinkedHashMap<>();
    for (Term term : ordering.terms()) {
      if (term.encoding().textType() instanceof TextType.Unknown type) {
        unknown.put(term.key(), type);
      }
    }
    return new KeySurvey(unknown);
  }

  /** The same order, in which each term has the type that its values have shown. */
  public static Ordering settle(Ordering ordering, List<SortMeasurement> partitions, Job job) {
    Iterator<TextSurvey> surveys =
        partitions.stream()
            .map(SortMeasurement::surveys)
            .reduce(surveyOf(ordering).start(), KeySurvey::merge)
            .iterator();
    List<Term> terms = new ArrayList<>();
    for (Term term : ordering.terms()) {
      Term settled =
          term.encoding().textType() instanceof TextType.Unknown
              ? settle(term, surveys.next(), job)
              : term;
      settled.readAs().ifPresent(job::note);
      terms.add(settled);
    }
    return ordering.with(terms);
  }

  private static Term settle(Term term, TextSurvey survey, Job job) {
    TextType type = survey.type(term.key());
    survey
        .wordAmongValues()
        .ifPresent(
            word ->
                job.note(
                    new Finding(
                        Finding.Kind.KEPT_AS_TEXT,
                        "'"
                            + term.key()
                            + "' is sorted as text, since it holds words such as '"
                            + ValueText.shortened(word)
                            + "'")));
    return new Term(term.key(), term.encoding().with(type));
  }

  public static Sizes<RowRef> sizesOf(Measurement<RowRef, SortMeasurement> measured, Job job) {
    return new Sizes<>(
        new Measurement<>(
            measured.held(), measured.readings().stream().map(SortMeasurement::sizes).toList()),
        job);
  }
}
