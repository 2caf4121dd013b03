package dev.divvy.eventlog;

import java.util.List;
import java.util.Optional;

/** A diagnosis, and the stages that show it. */
record Case(List<SparkStage> stages, Diagnosis diagnosis) {
  Optional<String> line() {
    CallSites sites = stages.get(0).sites;
    return Optional.of(CallSites.lineOf(diagnosis.site(), ""))
        .filter(line -> !line.isEmpty() && sites.traced().isEmpty())
        .or(() -> sites.find(diagnosis.call()));
  }
}
