package dev.divvy.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Names the systems that the build's JDK runs on, as the tag of a wheel does. */
final class PlatformTag {
  /** The libraries that a JDK may take from the system under a manylinux tag. */
  private static final Pattern ALWAYS_THERE =
      Pattern.compile("(lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)|ld-linux[\\w-]*)\\.so\\.\\d");

  private static final String GLIBC = "GLIBC_2.";
  private static final int ELF_MAGIC = 0x464c457f;
  private static final int DYNAMIC_SECTION = 6;

  private PlatformTag() {}

  static String of(List<Member> runtime) {
    String system = System.getProperty("os.name");
    String cpu = System.getProperty("os.arch");
    if (system.startsWith("Windows")) {
      return "win_" + cpu.replace("aarch64", "arm64");
    } else if (system.startsWith("Mac")) {
      // The JDK may have been compiled for this very version.
      String major = System.getProperty("os.version").replaceFirst("\\..*", "");
      return "macosx_" + major + "_0_" + cpu.replace("aarch64", "arm64");
    }
    return linux(runtime) + "_" + cpu.replace("amd64", "x86_64");
  }

  /** By the newest glibc that is needed. Plain "linux" promises only the build's own system. */
  private static String linux(List<Member> runtime) {
    Set<String> libraries = new TreeSet<>();
    int glibc = 0;
    for (Member file : runtime) {
      for (String name : linkedNames(file.bytes())) {
        if (name.matches(GLIBC + "[\\d.]+")) {
          String minor = name.substring(GLIBC.length()).replaceFirst("\\..*", "");
          glibc = Math.max(glibc, Integer.parseInt(minor));
        } else if (name.matches("[^/]+\\.so(\\.\\d+)*")) {
          libraries.add(name);
        }
      }
    }
    runtime.forEach(file -> libraries.remove(file.name().replaceFirst(".*/", "")));
    libraries.removeIf(ALWAYS_THERE.asMatchPredicate());
    if (glibc == 0 || !libraries.isEmpty()) {
      System.err.println("This JDK is not fit for manylinux. Beyond that, it needs " + libraries);
      return "linux";
    }
    return "manylinux_2_" + glibc;
  }

  /** The libraries, versions and symbols that a 64-bit, little-endian ELF file names. */
  private static List<String> linkedNames(byte[] bytes) {
    ByteBuffer elf = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.length < 64 || elf.getInt(0) != ELF_MAGIC || elf.get(4) != 2 || elf.get(5) != 1) {
      return List.of();
    }
    int sections = (int) elf.getLong(0x28); // e_shoff
    int size = elf.getShort(0x3a); // e_shentsize
    int count = elf.getShort(0x3c); // e_shnum
    for (int section = sections; section < sections + count * size; section += size) {
      if (elf.getInt(section + 4) == DYNAMIC_SECTION) {
        int strings = sections + elf.getInt(section + 0x28) * size; // sh_link
        int offset = (int) elf.getLong(strings + 0x18);
        int length = (int) elf.getLong(strings + 0x20);
        return List.of(new String(bytes, offset, length, ISO_8859_1).split("\0", -1));
      }
    }
    return List.of();
  }
}
