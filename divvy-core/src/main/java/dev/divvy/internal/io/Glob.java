package dev.divvy.internal.io;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Finds what a path with {@code * ? [] {}} or {@code **} stands for. A name that exists wins. */
final class Glob {
  /**
   * One file or folder.
   *
   * @param folders the folders that were matched on the way to its files
   * @param status what an object store has said of it, so that it need not be asked again
   */
  record Match(Location path, String name, List<String> folders, @Nullable FileStatus status) {
    boolean isFolder() {
      return status != null ? status.isFolder() : path.isFolder();
    }
  }

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private Glob() {}

  /** Tells {@code hidden} the name of each hidden file or folder that the pattern would match. */
  static List<Match> expand(String input, Consumer<String> hidden) throws IOException {
    if (input.isEmpty()) {
      throw new BadInputException("an input's name is empty; give a file, a folder or a glob");
    }
    Location literal = Location.of(input);
    Matcher wildcard = WILDCARD.matcher(input);
    boolean isGlob = wildcard.find();
    FileStatus found = literal.statusOrNull(true);
    if (found != null) {
      if (literal.io().isAtomic() && (literal.isFolder() || literal.isFile())) {
        Workspace.refuseUnfinishedSwap(literal, input);
      }
      return List.of(new Match(literal, input, List.of(), ifOfObject(found)));
    }
    String base = isGlob ? input.substring(0, input.lastIndexOf('/', wildcard.start()) + 1) : input;
    Workspace.refuseUnfinishedSwap(Location.of(base), input);
    if (!isGlob) {
      try {
        literal.io().status(literal);
      } catch (AccessDeniedException e) {
        throw e;
      } catch (FileSystemException e) {
        throw new BadInputException(input + " does not exist; check the path", e);
      }
    }
    List<String> parts =
        Arrays.stream(input.substring(base.length()).split("/", -1))
            .filter(part -> !part.isEmpty())
            .toList();
    Map<Location, Match> matches = new LinkedHashMap<>();
    try {
      match(new Match(Location.of(base), base, List.of(), null), parts, matches, hidden);
    } catch (PatternSyntaxException e) {
      throw new BadInputException(
          input + " does not exist, and is not a valid glob: " + e.getDescription(), e);
    }
    if (matches.isEmpty()) {
      Message none = Message.of("no file matches " + input + "; check the pattern");
      throw !literal.io().isAtomic() || Location.of(base).isFolder()
          ? new NoFilesException(none)
          : new BadInputException(none);
    }
    return matches.values().stream()
        .filter(match -> !liesInAny(match.path(), matches.keySet()))
        .sorted(Comparator.comparing(Match::name, Names.NATURAL))
        .toList();
  }

  private static @Nullable FileStatus ifOfObject(FileStatus status) {
    return status.location().io() instanceof ObjectStore ? status : null;
  }

  /** A folder is read with its subfolders, so a match inside a match would be read twice. */
  private static boolean liesInAny(Location path, Set<Location> folders) {
    Location parent = path.parent();
    return parent != null && (folders.contains(parent) || liesInAny(parent, folders));
  }

  private static void match(
      Match at, List<String> parts, Map<Location, Match> matches, Consumer<String> hidden)
      throws IOException {
    if (parts.isEmpty()) {
      matches.putIfAbsent(at.path(), at);
      return;
    }
    if (!at.isFolder()) {
      return;
    }
    String part = parts.get(0);
    List<String> rest = parts.subList(1, parts.size());
    boolean anyDepth = part.equals("**") && !rest.isEmpty();
    if (anyDepth) {
      match(at, rest, matches, hidden);
    }
    PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + part);
    for (FileStatus child : at.path().children().values()) {
      Location path = child.location();
      String name = path.name();
      boolean wanted =
          name.equals(part)
              || matcher.matches(LocalFileIO.pathOf(new Location("", "/" + name)).getFileName());
      if (wanted && !name.equals(part) && Names.isHidden(name)) {
        if (!Names.isBookkeeping(name) && (rest.isEmpty() || child.isFolder())) {
          hidden.accept(Listing.join(at.name(), name));
        }
      } else if (wanted && !(anyDepth && child.kind() == FileStatus.Kind.LINK)) {
        List<String> folders = new ArrayList<>(at.folders());
        FileStatus status = ifOfObject(child);
        if (status != null ? status.isFolder() : path.isFolder()) {
          folders.add(name);
        }
        match(
            new Match(path, Listing.join(at.name(), name), folders, status),
            anyDepth ? parts : rest,
            matches,
            hidden);
      }
    }
  }
}
