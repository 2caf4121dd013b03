package dev.divvy.internal.io;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Comparator;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The storages that are open, by their roots. They stay open, as Hadoop's own do. */
final class Storages {
  private static final FileIO LOCAL = new LocalFileIO();
  private static final Map<String, FileIO> OPEN = new ConcurrentHashMap<>();

  private Storages() {}

  static FileIO of(Location location) {
    if (location.isLocal()) {
      return LOCAL;
    }
    Grant grant = location.grant();
    return grant == null ? own(location.root()) : grant.storageOf(location);
  }

  private static FileIO own(String root) {
    return OPEN.computeIfAbsent(root, Storages::load);
  }

  /** A storage for a grant to keep. It is the user's own where none takes a catalog's settings. */
  static FileIO load(String root, Supplier<Map<String, String>> granted) {
    return providers()
        .flatMap(provider -> provider.open(uriOf(root), granted).stream())
        .findFirst()
        .orElseGet(() -> own(root));
  }

  private static FileIO load(String root) {
    URI uri = uriOf(root);
    try {
      return providers()
          .filter(provider -> provider.opens(uri.getScheme()))
          .min(Comparator.comparing(FileIO.Provider::isFallback))
          .orElseThrow(
              () ->
                  new BadInputException(
                      uri.getScheme() + ":// needs divvy-hadoop on the class path"))
          .open(uri);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open " + root, e);
    }
  }

  private static Stream<FileIO.Provider> providers() {
    return ServiceLoader.load(FileIO.Provider.class, FileIO.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get);
  }

  private static URI uriOf(String root) {
    try {
      return new URI(root);
    } catch (URISyntaxException e) {
      throw new BadInputException(root + " is not a valid URI: " + e.getReason(), e);
    }
  }
}
