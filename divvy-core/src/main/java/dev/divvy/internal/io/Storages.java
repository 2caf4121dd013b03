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

/** The storages that are open, by their roots. They stay open, as Hadoop's own do. */
final class Storages {
  private static final FileIO LOCAL = new LocalFileIO();
  private static final Map<String, FileIO> OPEN = new ConcurrentHashMap<>();

  private Storages() {}

  /** Returns the root, once its storage is known to exist. */
  static Location open(String scheme, String authority) {
    Location root = new Location(scheme + "://" + authority + "/", "");
    of(root);
    return root;
  }

  static FileIO of(Location location) {
    return location.isLocal() ? LOCAL : OPEN.computeIfAbsent(location.root(), Storages::load);
  }

  private static FileIO load(String root) {
    try {
      URI uri = new URI(root);
      return ServiceLoader.load(FileIO.Provider.class, FileIO.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .filter(provider -> provider.opens(uri.getScheme()))
          .min(Comparator.comparing(FileIO.Provider::isFallback))
          .orElseThrow(
              () ->
                  new BadInputException(
                      uri.getScheme() + ":// needs divvy-hadoop on the class path"))
          .open(uri);
    } catch (URISyntaxException e) {
      throw new BadInputException(root + " is not a valid URI: " + e.getReason(), e);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open " + root, e);
    }
  }
}
