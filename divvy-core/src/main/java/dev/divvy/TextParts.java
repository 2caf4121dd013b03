package dev.divvy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.StagedFile;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.step.RowStep;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes rows as lines of UTF-8, in one file a partition. */
final class TextParts {
  private TextParts() {}

  static <T extends @Nullable Object> void write(
      Runner runner, Plan<T> plan, Origin origin, String folder) {
    try (Staging staging = Staging.open(folder)) {
      if (staging.target().exists()) {
        throw new BadInputException(
            folder + " already exists; remove it, or choose another folder");
      }
      Plan<String> lines = RowStep.map(plan, origin, String::valueOf);
      StagingArea area = staging.area();
      Map<String, String> files = new LinkedHashMap<>();
      try (Job job = runner.startJob(origin.name())) {
        List<Location> places =
            IntStream.range(0, job.partitions(lines))
                .mapToObj(Names::part)
                .map(staging::reserve)
                .toList();
        job.<String, String>run(
                origin.name(),
                lines,
                (partition, blocks, task) -> writePart(blocks, area, places.get(partition)))
            .forEach(id -> files.put(Names.part(files.size()), id));
      }
      files.put(Names.SUCCESS, writePart(Cursor.empty(), area, staging.reserve(Names.SUCCESS)));
      staging.commitFolder(files);
    }
  }

  private static String writePart(Cursor<Block<String>> blocks, StagingArea area, Location place) {
    StagedFile file = area.newFile(place);
    try (file) {
      blocks
          .flatMap(Block::load)
          .filter(batch -> batch.rows() > 0)
          .drain(batch -> file.append((String.join("\n", batch.toList()) + "\n").getBytes(UTF_8)));
    }
    return file.id();
  }
}
