package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Where tasks put their files, on whichever machine they run. Each attempt at a task makes files of
 * its own, and only those that the job names are committed.
 *
 * @param folder holds the files that will be renamed
 * @param outputName for messages
 */
public record StagingArea(Location folder, String outputName, Mode mode) implements Serializable {
  /** What the name of a file ends in until it is renamed. */
  static final String SUFFIX = ".staged";

  /** What keeps readers from a file whose place is known from the start. */
  public enum Mode {
    /** It lies in the folder until the commit renames it. */
    RENAMED,
    /** It is uploaded to its place, and the commit completes the upload. */
    UPLOADED,
    /** It is written in its place, with a random end to its name, and no table lists it yet. */
    UNLISTED
  }

  public StagingArea(Location folder, String outputName) {
    this(folder, outputName, Mode.RENAMED);
  }

  /** Starts a file that will lie at some place, if that is known. */
  public StagedFile newFile(@Nullable Location place) {
    String token = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    try {
      if (mode == Mode.UNLISTED) {
        Location path =
            requireNonNull(place)
                .resolveSibling(place.name().replaceFirst("(?=\\.\\w+$)", "-" + token));
        path.io().createFolders(requireNonNull(path.parent()));
        return new StagedFile(path.io().create(path), path::toString, this);
      } else if (mode == Mode.UPLOADED && place != null) {
        ObjectStore.Upload upload = ((ObjectStore) place.io()).upload(place);
        return new StagedFile(upload, () -> new UploadId(place, upload.ticket()).toString(), this);
      }
      String id = token + SUFFIX;
      return new StagedFile(folder.io().create(folder.resolve(id)), () -> id, this);
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** Where a file lies now. */
  public Location locate(String id) {
    return mode == Mode.UNLISTED ? Location.of(id, folder.grant()) : folder.resolve(id);
  }

  /** The one place that a file can get, if it cannot be renamed. */
  public Optional<Location> placeOf(String id) {
    return mode == Mode.UPLOADED ? UploadId.parse(id).map(UploadId::place) : Optional.empty();
  }

  /** Whether a file went to a store that has checked its bytes against their checksums. */
  public boolean isInObjectStore(String id) {
    return placeOf(id).orElseGet(() -> locate(id)).io() instanceof ObjectStore;
  }

  /** A staged file, to be read back. An unfinished upload cannot be. */
  public Optional<InputFile> asInput(String id) {
    return placeOf(id).isPresent()
        ? Optional.empty()
        : Optional.of(InputFile.at(locate(id), "the staged output"));
  }

  /** Gives a file its place. */
  void publish(String id, Location place, Disk disk) throws IOException {
    if (placeOf(id).isPresent()) {
      ((ObjectStore) place.io()).complete(place, UploadId.parse(id).orElseThrow().ticket());
    } else {
      disk.createFolders(requireNonNull(place.parent()));
      disk.rename(locate(id), place);
    }
  }

  /** The same, where an upload too may replace a file. */
  void publishOver(String id, Location place, Disk disk) throws IOException {
    if (placeOf(id).isPresent()) {
      ((ObjectStore) place.io()).completeOver(place, UploadId.parse(id).orElseThrow().ticket());
    } else {
      publish(id, place, disk);
    }
  }

  /** Frees the room of a staged file that will not be committed. */
  public void discard(String id) {
    try {
      if (placeOf(id).isPresent()) {
        UploadId upload = UploadId.parse(id).orElseThrow();
        ((ObjectStore) folder.io()).abort(upload.place(), upload.ticket());
      } else {
        locate(id).io().delete(locate(id));
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  UncheckedIOException cannotWrite(IOException cause) {
    return new UncheckedIOException("cannot write " + outputName, cause);
  }

  /** A ticket has no line break, though a name may. */
  private record UploadId(Location place, String ticket) {
    static Optional<UploadId> parse(String id) {
      int end = id.indexOf('\n');
      return end < 0
          ? Optional.empty()
          : Optional.of(new UploadId(Location.of(id.substring(end + 1)), id.substring(0, end)));
    }

    @Override
    public String toString() {
      return ticket + "\n" + place;
    }
  }
}
