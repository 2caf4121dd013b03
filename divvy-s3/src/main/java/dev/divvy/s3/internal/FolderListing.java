package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectStore.RefusedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Lists a bucket's keys as folders. A folder is there while some key starts with its name and a
 * slash.
 */
final class FolderListing {
  /** A page of so many entries comes about as soon as one of a single key. */
  private static final int FEW_ENTRIES = 250;

  private final Bucket bucket;

  FolderListing(Bucket bucket) {
    this.bucket = bucket;
  }

  private static String prefixOf(Location folder) {
    return Bucket.keyOf(folder).isEmpty() ? "" : Bucket.keyOf(folder) + "/";
  }

  static FileStatus folderAt(Location path) {
    return new FileStatus(path, FileStatus.Kind.FOLDER, 0, 0);
  }

  /** A page may be empty and not the last, as where many keys have been deleted. */
  boolean exists(Location folder) throws IOException {
    ListObjectsV2Request.Builder request = listing(folder).maxKeys(1);
    ListObjectsV2Response page = pageOf(folder, request);
    while (page.contents().isEmpty() && turnPage(folder, page, request)) {
      page = pageOf(folder, request.maxKeys(null));
    }
    return prefixOf(folder).isEmpty() || !page.contents().isEmpty();
  }

  private ListObjectsV2Request.Builder listing(Location folder) {
    // A key may hold characters that XML cannot. The client decodes them again.
    return ListObjectsV2Request.builder()
        .bucket(bucket.name)
        .prefix(prefixOf(folder))
        .encodingType(EncodingType.URL);
  }

  private ListObjectsV2Response pageOf(Location folder, ListObjectsV2Request.Builder request)
      throws IOException {
    return bucket.call(folder, s3 -> s3.listObjectsV2(request.build()));
  }

  /** Points a request at the page after this one, or returns false if there is none. */
  private static boolean turnPage(
      Location folder, ListObjectsV2Response page, ListObjectsV2Request.Builder request)
      throws IOException {
    String token = Objects.requireNonNullElse(page.nextContinuationToken(), "");
    if (token.isEmpty() && !Objects.requireNonNullElse(page.isTruncated(), false)) {
      return false;
    } else if (token.isEmpty() || token.equals(request.build().continuationToken())) {
      throw new IOException("S3 listed only a part of " + folder + ", and gave no way to the rest");
    }
    request.continuationToken(token);
    return true;
  }

  Optional<Set<String>> fewSubfolders(Location folder) throws IOException {
    ListObjectsV2Request.Builder request = listing(folder).delimiter("/").maxKeys(FEW_ENTRIES);
    ListObjectsV2Response page;
    try {
      page = pageOf(folder, request);
    } catch (RefusedException e) {
      if (!e.isDenied()) {
        throw e;
      }
      return Optional.empty();
    }
    return turnPage(folder, page, request)
        ? Optional.empty()
        : Optional.of(
            page.commonPrefixes().stream()
                .map(below -> nameOf(below, folder))
                .collect(Collectors.toSet()));
  }

  private static String nameOf(CommonPrefix below, Location folder) {
    return below.prefix().substring(prefixOf(folder).length(), below.prefix().length() - 1);
  }

  List<FileStatus> list(Location folder) throws IOException {
    String prefix = prefixOf(folder);
    Map<String, FileStatus> entries = new HashMap<>();
    ListObjectsV2Request.Builder request = listing(folder).delimiter("/");
    ListObjectsV2Response page;
    do {
      page = pageOf(folder, request);
      for (S3Object object : page.contents()) {
        String name = object.key().substring(prefix.length());
        if (!name.isEmpty() && !name.endsWith("_$folder$")) {
          entries.putIfAbsent(
              name,
              new FileStatus(
                  childOf(folder, name),
                  FileStatus.Kind.FILE,
                  object.size(),
                  ObjectVersion.of(object.lastModified(), object.eTag())));
        }
      }
      for (CommonPrefix below : page.commonPrefixes()) {
        String name = nameOf(below, folder);
        FileStatus namesake = entries.put(name, folderAt(childOf(folder, name)));
        if (namesake != null && namesake.size() > 0) {
          throw new BadInputException(
              namesake.location() + " is both an object and a folder; rename one");
        }
      }
    } while (turnPage(folder, page, request));
    return List.copyOf(entries.values());
  }

  private static Location childOf(Location folder, String name) {
    if (name.matches("\\.{0,2}")) {
      throw new BadInputException(
          "a key below "
              + folder
              + " has '/"
              + name
              + "/' in it, which no path can name; rename it");
    }
    return folder.resolve(name);
  }
}
