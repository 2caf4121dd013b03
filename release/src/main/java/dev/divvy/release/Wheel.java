package dev.divvy.release;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;

/**
 * Packs the wheels, so that building them takes no Python. Their command runs from the bundle for
 * Spark, since the archive's jars beside it would add 38 MB, and PyPI takes only 100.
 */
final class Wheel {
  private static final String HOME = "pydivvy/home";

  private final String name;
  private final String version;
  private final String info;
  private final List<Member> product = new ArrayList<>();

  Wheel(Build build, String thirdParty) throws IOException {
    version = build.version().replace("-SNAPSHOT", ".dev0");
    name = "pydivvy-" + version;
    info = name + ".dist-info/";
    Path root = build.root();
    Member.allIn(root.resolve("python/pydivvy")).stream()
        .filter(file -> !file.name().endsWith(".pyc"))
        .forEach(file -> product.add(file.under("pydivvy")));
    Member.allIn(root.resolve("divvy-cli/src/main/launcher"))
        .forEach(file -> product.add(file.under(HOME)));
    product.add(Member.of(HOME + "/lib/" + build.bundleName(), build.bundle()));
    List<Path> local = build.localDependencies();
    for (Path jar : build.unbundled()) {
      String lib = local.contains(jar) ? "/lib/" : "/lib/extra/";
      product.add(Member.of(HOME + lib + jar.getFileName(), jar));
    }
    for (String pom : List.of("pom.xml", "connectors/pom.xml")) {
      product.add(Member.of(HOME + "/share/" + pom, root.resolve(pom)));
    }
    product.add(Member.of(info + "LICENSE", root.resolve("LICENSE")));
    product.add(Member.of(info + "THIRD-PARTY.txt", thirdParty));
    product.add(
        Member.of(
            info + "entry_points.txt", "[console_scripts]\ndivvy = pydivvy._launcher:main\n"));
  }

  /** The wheel for any platform that has Java. */
  Path pack(Path folder) throws IOException {
    return pack(List.of(), "any", "Apache-2.0", folder);
  }

  /** The wheel for the runtime's platform. */
  Path pack(JavaRuntime runtime, Path folder) throws IOException {
    return pack(
        runtime.files().stream().map(file -> file.under(HOME + "/" + JavaRuntime.FOLDER)).toList(),
        runtime.platform(),
        "Apache-2.0 AND GPL-2.0-only WITH Classpath-exception-2.0",
        folder);
  }

  private Path pack(List<Member> runtime, String platform, String licence, Path folder)
      throws IOException {
    String tag = "py3-none-" + platform;
    List<Member> files = new ArrayList<>(runtime);
    files.addAll(product);
    files.add(
        Member.of(
            info + "METADATA",
            """
            Metadata-Version: 2.1
            Name: pydivvy
            Version: %s
            Summary: Compacts, converts, loads and verifies data files and tables, without changing a value.
            License: %s
            Requires-Python: >=3.9
            Provides-Extra: arrow
            Requires-Dist: pyarrow>=15; extra == "arrow"
            Requires-Dist: cloudpickle>=2; extra == "arrow"
            """
                .formatted(version, licence)));
    files.add(
        Member.of(
            info + "WHEEL",
            "Wheel-Version: 1.0\nGenerator: divvy\nRoot-Is-Purelib: %s\nTag: %s\n"
                .formatted(runtime.isEmpty(), tag)));
    files.add(Member.of(info + "RECORD", recordOf(files)));
    Path wheel = folder.resolve(name + "-" + tag + ".whl");
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(wheel)) {
      for (Member file : files) {
        ZipArchiveEntry entry = new ZipArchiveEntry(file.name());
        entry.setUnixMode(file.mode());
        entry.setSize(file.bytes().length);
        zip.putArchiveEntry(entry);
        zip.write(file.bytes());
        zip.closeArchiveEntry();
      }
    }
    return wheel;
  }

  private String recordOf(List<Member> files) {
    StringBuilder record = new StringBuilder();
    for (Member file : files) {
      String hash =
          Base64.getUrlEncoder().withoutPadding().encodeToString(DigestUtils.sha256(file.bytes()));
      record.append(file.name() + ",sha256=" + hash + "," + file.bytes().length + "\n");
    }
    return record + info + "RECORD,,\n";
  }
}
