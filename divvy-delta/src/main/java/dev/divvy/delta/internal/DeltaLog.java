package dev.divvy.delta.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.table.type.Column;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The state of a table after the newest commit that has been read. */
final class DeltaLog {
  static final String FOLDER = "_delta_log";

  private static final Pattern COMMIT = Pattern.compile("0\\d{19}\\.json");

  final String name;
  final Location root;
  private final Map<AddFile.Key, AddFile> files = new HashMap<>();
  private final Map<String, Struct> domains = new TreeMap<>();
  private final Map<String, Struct> transactions = new TreeMap<>();
  private final Map<Map<?, ?>, Struct> sharedPartitions = new HashMap<>();
  private @Nullable Struct protocolAction;
  private @Nullable Struct metadataAction;
  private @Nullable Protocol protocol;
  private @Nullable Metadata metadata;
  private long version = -1;

  /** What the log's folder held when it was first read. */
  private List<FileStatus> listed = List.of();

  /** The state was read from this checkpoint, and from the commits after it. */
  private @Nullable Checkpoint checkpoint;

  private final List<FileStatus> commits = new ArrayList<>();

  /** The file that the version was read from, as it was then. */
  private @Nullable FileStatus head;

  /** An append needs none, and a large table has many. */
  private final boolean listsFiles;

  private DeltaLog(String name, boolean listsFiles) {
    this.listsFiles = listsFiles;
    this.name = name;
    this.root = Location.of(name).real();
  }

  static DeltaLog read(String name) {
    return read(name, true);
  }

  /** Reads all but the list of files, unless that is wanted too. */
  static DeltaLog read(String name, boolean listsFiles) {
    DeltaLog log = new DeltaLog(name, listsFiles);
    log.reading(log::readAll);
    return log;
  }

  /** The log of a table before its first commit, which {@link #update} reads once it is there. */
  static DeltaLog unborn(String name) {
    return new DeltaLog(name, true);
  }

  private interface Reading {
    void run() throws IOException;
  }

  private void reading(Reading work) {
    try {
      work.run();
    } catch (Struct.MalformedException e) {
      throw damaged(e);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the log of " + name, e);
    }
  }

  BadInputException damaged(Struct.MalformedException cause) {
    return new BadFileException(
        BadFileException.Kind.CORRUPT_FILE,
        name,
        "the Delta log of "
            + name
            + " is damaged near version "
            + Math.max(0, version)
            + ": "
            + cause.getMessage()
            + "; repair it with the engine that writes the table",
        cause);
  }

  private void readAll() throws IOException {
    listed = root.io().list(root.resolve(FOLDER));
    readCheckpoint();
    List<FileStatus> later =
        listedCommits().stream().filter(commit -> versionOf(commit) > version).toList();
    readCommits(later);
    String next = commitFile(version + 1).name();
    if (later.stream().anyMatch(commit -> versionOf(commit) > version) || version < 0) {
      throw new Struct.MalformedException(next + " is missing");
    }
    define();
  }

  /**
   * Starts from the newest checkpoint that is whole. A checkpoint only sums up the commits before
   * it, so a damaged one does no harm for as long as those are there.
   */
  private void readCheckpoint() {
    Set<Location> names = listed.stream().map(FileStatus::location).collect(Collectors.toSet());
    long newest = Checkpoint.newestVersion(listed);
    long oldest = newest;
    while (oldest >= 0 && names.contains(commitFile(oldest))) {
      oldest--;
    }
    String fault = "it is empty or lacks a part";
    Deque<Checkpoint> left = new ArrayDeque<>(Checkpoint.since(oldest, listed));
    List<Column> kinds =
        Actions.concat(Actions.OF_TABLE, listsFiles ? List.of(Actions.BARE_ADD) : List.of());
    for (Checkpoint tried = left.poll(); tried != null; tried = left.poll()) {
      try {
        if (tried.wouldShowDamage() || (oldest >= 0 && left.isEmpty())) {
          // Its removals are only tombstones, which a checkpoint in JSON gives unasked.
          tried
              .actions(kinds)
              .filter(action -> action.child("remove").isEmpty())
              .drain(this::apply);
          requireDefined();
          checkpoint = tried;
          version = tried.version();
          head = tried.parts().get(0);
          return;
        }
      } catch (BadInputException | Struct.MalformedException e) {
        fault = String.valueOf(e.getMessage()).split(";", 2)[0];
        forget();
      }
    }
    if (oldest >= 0) {
      version = newest;
      throw new Struct.MalformedException(
          "a checkpoint cannot be read (" + fault + "), and the commits before it are gone");
    }
  }

  private void forget() {
    files.clear();
    domains.clear();
    transactions.clear();
    protocolAction = null;
    metadataAction = null;
  }

  private void requireDefined() {
    if (protocolAction == null || metadataAction == null) {
      throw new Struct.MalformedException("it has no protocol or no metadata");
    }
  }

  /** Only the newest actions count, and an earlier one need not even have a schema. */
  private void define() {
    requireDefined();
    protocol = Protocol.of(requireNonNull(protocolAction));
    metadata = Metadata.of(requireNonNull(metadataAction), protocol);
  }

  /** Reads the commits that have been made since. */
  void update() {
    reading(
        () -> {
          readCommits(List.of());
          define();
        });
  }

  /**
   * Refuses a log that has been made anew, or cleaned up past the version, so that the next number
   * may be free by chance.
   */
  void requireSameHead() {
    reading(
        () -> {
          FileStatus known = requireNonNull(head);
          FileStatus now = known.location().exists() ? root.io().status(known.location()) : null;
          // A listing and a look at one object may round the time differently.
          if (now == null
              || now.size() != known.size()
              || (now.modified() - known.modified()) % 1_000_000_000 != 0) {
            throw new BadInputException(
                "the Delta log of "
                    + name
                    + " was replaced or cleaned up during the run; run again");
          }
        });
  }

  /**
   * Asks by name for each that is not listed, since a listing can miss one that is made while it
   * runs.
   */
  private void readCommits(List<FileStatus> expected) throws IOException {
    Map<Location, FileStatus> known =
        expected.stream().collect(Collectors.toMap(FileStatus::location, file -> file));
    InputFile.expect(expected.stream().map(DeltaLog::inputOf).toList());
    while (true) {
      Location next = commitFile(version + 1);
      try {
        head = known.containsKey(next) ? known.get(next) : root.io().status(next);
      } catch (NoSuchFileException e) {
        return;
      }
      new LogLines(inputOf(requireNonNull(head)))
          .filter(
              line ->
                  listsFiles || !(LogLines.holds("add", line) || LogLines.holds("remove", line)))
          .drain(line -> apply(Struct.parse(line)));
      commits.add(head);
      version++;
    }
  }

  static InputFile inputOf(FileStatus file) {
    return new InputFile(
        file.location(), file.location().toString(), List.of(), file.size(), file.modified());
  }

  static void forEachLine(InputFile file, Consumer<Struct> consumer) throws IOException {
    try {
      new LogLines(file).map(Struct::parse).drain(consumer);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private void apply(Struct action) {
    action
        .child("add")
        .filter(add -> listsFiles)
        .ifPresent(
            add -> {
              AddFile.Key key = AddFile.Key.of(add, root);
              files.put(
                  key,
                  AddFile.of(
                      add,
                      key,
                      sharedPartitions.computeIfAbsent(
                          add.childOrEmpty("partitionValues").members(), Struct::new)));
            });
    action.child("remove").ifPresent(remove -> files.remove(AddFile.Key.of(remove, root)));
    action.child("txn").ifPresent(txn -> transactions.put(txn.text("appId"), txn));
    action.child("protocol").ifPresent(found -> protocolAction = found);
    action.child("metaData").ifPresent(found -> metadataAction = found);
    action
        .child("domainMetadata")
        .ifPresent(
            domain ->
                domains.compute(
                    domain.text("domain"), (key, old) -> domain.is("removed") ? null : domain));
  }

  Location commitFile(long number) {
    return root.resolve(FOLDER)
        .resolve(
            Long.toString(number).transform(digits -> "0".repeat(20 - digits.length()) + digits)
                + ".json");
  }

  long version() {
    return version;
  }

  Protocol protocol() {
    return requireNonNull(protocol);
  }

  Metadata metadata() {
    return requireNonNull(metadata);
  }

  /** The action that {@link #metadata} was read from, with all its members. */
  Struct metadataAction() {
    return requireNonNull(metadataAction);
  }

  /** The version that an application has last stated for itself, if it has. */
  @Nullable Long versionOf(String application) {
    Struct transaction = transactions.get(application);
    return transaction == null ? null : transaction.number("version");
  }

  static long versionOf(FileStatus commit) {
    return Long.parseLong(commit.location().name(), 0, 20, 10);
  }

  Collection<Struct> transactions() {
    return transactions.values();
  }

  Collection<Struct> domains() {
    return domains.values();
  }

  Optional<Checkpoint> checkpoint() {
    return Optional.ofNullable(checkpoint);
  }

  /** Those after the {@link #checkpoint}, in their order. */
  List<FileStatus> commits() {
    return commits;
  }

  List<FileStatus> listed() {
    return listed;
  }

  /** All that were {@link #listed}, in their order. */
  List<FileStatus> listedCommits() {
    return listed.stream()
        .filter(file -> COMMIT.matcher(file.location().name()).matches())
        .sorted(Comparator.comparing(file -> file.location().path()))
        .toList();
  }

  /** What a feature keeps in the log. It is empty if that is nothing. */
  Struct domain(String domain) {
    Struct found = domains.get(domain);
    return Struct.parse(found == null ? "{}" : found.text("configuration"));
  }

  /** In the natural order of their paths. */
  List<AddFile> files() {
    return files.values().stream()
        .sorted(Comparator.comparing(AddFile::path, Names.NATURAL))
        .toList();
  }

  /** Whether a file is still listed just as it was. */
  boolean lists(AddFile file) {
    return file.equals(files.get(file.key()));
  }

  /** The time that the newest commit states for itself, or else 0. */
  long inCommitTimestamp() throws IOException {
    return inCommitTimestamp(version);
  }

  long inCommitTimestamp(long number) throws IOException {
    long[] time = {0};
    forEachLine(
        InputFile.at(commitFile(number), name),
        action ->
            time[0] =
                Math.max(
                    time[0],
                    Objects.requireNonNullElse(
                        action.childOrEmpty("commitInfo").numberOrNull("inCommitTimestamp"), 0L)));
    return time[0];
  }
}
