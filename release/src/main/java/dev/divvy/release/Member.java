package dev.divvy.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.UnixStat;

/** A file in a wheel or an archive. */
@SuppressWarnings("ArrayRecordComponent") // Members are never compared.
record Member(String name, byte[] bytes, boolean isExecutable) {
  static Member of(String name, String text) {
    return new Member(name, text.getBytes(UTF_8), false);
  }

  static Member of(String name, Path file) throws IOException {
    return new Member(name, Files.readAllBytes(file), Files.isExecutable(file));
  }

  /** The files of a folder, in order. A link becomes a copy, since a wheel can hold none. */
  static List<Member> allIn(Path folder) throws IOException {
    List<Member> members = new ArrayList<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).sorted().toList()) {
        members.add(of(folder.relativize(file).toString().replace('\\', '/'), file));
      }
    }
    return members;
  }

  Member under(String folder) {
    return new Member(folder + "/" + name, bytes, isExecutable);
  }

  /** It has the file's type too, without which pip ignores the executable bits. */
  int mode() {
    return UnixStat.FILE_FLAG | (isExecutable ? 0755 : 0644);
  }
}
