package dev.divvy.internal.io;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.Principal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Who may use some files: their owner, group and mode, their access control list and their extended
 * attributes. New data gets those of the data that it replaces, and never allows more.
 *
 * @param file one that has them, for messages
 */
record Permissions(
    String file,
    Principal owner,
    Principal group,
    Set<PosixFilePermission> mode,
    Map<String, String> attributes) {
  /** POSIX's and NFS's lists, and the labels of SELinux and the like. */
  private static final Pattern GOVERNS_ACCESS = Pattern.compile("(system|security)\\..*");

  /** The kernel works these out from a file's content. */
  private static final Set<String> COMPUTED = Set.of("security.ima", "security.evm");

  private static final List<PosixFilePermission> OF_GROUP =
      List.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE);
  private static final List<PosixFilePermission> OF_OTHERS =
      List.of(OTHERS_READ, OTHERS_WRITE, OTHERS_EXECUTE);

  /** For up to so many, starting threads takes longer than asking one after another. */
  private static final int FEW_FILES = 200;

  /** Gives new files what all of some old ones allow. */
  static void copy(List<InputFile> old, List<Location> made) throws IOException {
    Permissions permissions = of(old).orElse(null);
    for (int i = 0; permissions != null && i < made.size(); i++) {
      permissions.applyTo(made.get(i));
    }
  }

  /**
   * What all of these files allow. It is empty if none exists, or their file system has no modes.
   */
  static Optional<Permissions> of(List<InputFile> files) throws IOException {
    Map<InputFile, Permissions> found = new ConcurrentHashMap<>();
    BackgroundTask.WorkOn<InputFile> looking =
        file -> {
          try {
            FileIO.Access access = file.path().io().access(file.path()).orElse(null);
            if (access != null) {
              found.put(
                  file,
                  new Permissions(
                      file.name(),
                      access.owner(),
                      access.group(),
                      access.mode(),
                      attributesOf(file.path())));
            }
          } catch (NoSuchFileException e) {
            // The swap will find that it has changed.
          }
        };
    if (files.size() > FEW_FILES) {
      BackgroundTask.forEach(files, looking);
    } else {
      for (InputFile file : files) {
        looking.run(file);
      }
    }
    return files.stream().map(found::get).filter(Objects::nonNull).reduce(Permissions::and);
  }

  private static Map<String, String> attributesOf(Location path) throws IOException {
    Map<String, String> attributes = new TreeMap<>(path.io().attributes(path));
    attributes.keySet().removeAll(COMPUTED);
    return attributes;
  }

  private Permissions and(Permissions other) {
    Map<String, String> both = new TreeMap<>(attributes);
    both.putAll(other.attributes);
    for (String name : both.keySet()) {
      boolean mustAgree =
          GOVERNS_ACCESS.matcher(name).matches()
              || (attributes.containsKey(name) && other.attributes.containsKey(name));
      if (mustAgree && !Objects.equals(attributes.get(name), other.attributes.get(name))) {
        throw cannotJoin(
            other,
            name.contains("acl")
                ? "access control lists"
                : "values of the extended attribute " + name);
      }
    }
    Set<PosixFilePermission> allowed = new HashSet<>(mode);
    allowed.retainAll(other.mode);
    if (!group.equals(other.group)) {
      forgetGroup(allowed);
    }
    if (!owner.equals(other.owner) && !allowed.contains(GROUP_READ)) {
      throw cannotJoin(other, "owners, who may not read each other's rows");
    }
    return new Permissions(file, owner, group, allowed, both);
  }

  /** Where the group is another, it gets what everyone had, and everyone what the old group had. */
  private static void forgetGroup(Set<PosixFilePermission> allowed) {
    for (int i = 0; i < OF_GROUP.size(); i++) {
      List<PosixFilePermission> pair = List.of(OF_GROUP.get(i), OF_OTHERS.get(i));
      if (!allowed.containsAll(pair)) {
        pair.forEach(allowed::remove);
      }
    }
  }

  private BadInputException cannotJoin(Permissions other, String what) {
    return new BadInputException(
        Message.of(
            file,
            " and ",
            other.file,
            " have different ",
            what,
            ", and a file that replaces both can have only one; make them alike, or write a copy with ",
            Option.OUTPUT));
  }

  void applyTo(Location staged) throws IOException {

    Set<PosixFilePermission> allowed = new HashSet<>(mode);
    try {
      setAttributes(staged, attributes);
    } catch (FileSystemException e) {
      throw new BadInputException(
          Message.of(
              file,
              " has an access control list or an extended attribute that this user cannot give to a new file (",
              e.getReason(),
              "); run as its owner or as root, or write a copy with ",
              Option.OUTPUT),
          e);
    }
    try {
      staged.io().setAccess(staged, null, group, null);
    } catch (FileSystemException e) {
      forgetGroup(allowed); // Only a member may give a file to a group.
    }
    try {
      staged.io().setAccess(staged, owner, null, allowed);
    } catch (FileSystemException e) {
      // Only root may give a file away, and some mounts have one mode for all files.
    }
  }

  /** It also removes what a new file inherits from the folder that it was made in. */
  private static void setAttributes(Location path, Map<String, String> attributes)
      throws IOException {
    Map<String, String> own = attributesOf(path);
    Set<String> names =
        new TreeSet<>(Comparator.reverseOrder()); // A list may end the right to write.
    names.addAll(own.keySet());
    names.addAll(attributes.keySet());
    for (String name : names) {
      if (!Objects.equals(own.get(name), attributes.get(name))) {
        path.io().setAttribute(path, name, attributes.get(name));
      }
    }
  }

  /** Makes one local folder exactly as open as another, or throws. */
  static void copyFolder(Location from, Location to) throws IOException {
    setAttributes(to, attributesOf(from));
    Map<String, Object> wanted = Files.readAttributes(from.toPath(), "unix:gid,mode,uid");
    for (String name : List.of("gid", "mode", "uid")) {
      if (!Files.getAttribute(to.toPath(), "unix:" + name).equals(wanted.get(name))) {
        Files.setAttribute(to.toPath(), "unix:" + name, wanted.get(name));
      }
    }
  }

  /**
   * Whether a folder between the two keeps others away from this one, as the workspace would not.
   */
  static boolean isShielded(Location folder, Location top) throws IOException {
    for (Location above = folder.parent();
        above != null && !above.equals(top);
        above = above.parent()) {
      if (above
          .io()
          .access(above)
          .filter(access -> !access.mode().contains(OTHERS_EXECUTE))
          .isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** Shuts others out of a folder. What is staged may come from, or go to, a private place. */
  static void makePrivate(Location folder) throws IOException {
    try {
      if (folder.isLocal()
          && FileSystems.getDefault().supportedFileAttributeViews().contains("unix")) {
        // The group's bit stays, so that files get the group that a shared folder gives them.
        Files.setAttribute(
            folder.toPath(),
            "unix:mode",
            ((int) Files.getAttribute(folder.toPath(), "unix:mode") & 02000) | 0700);
      } else if (folder.io().access(folder).isPresent()) {
        folder.io().setAccess(folder, null, null, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (FileSystemException e) {
      // Some mounts have one mode for all files.
    }
  }
}
