package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Sink;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UTFDataFormatException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * What a dataset has loaded. It lies in a few sorted files, which never change and are only ever
 * streamed. An append adds one, into which it merges the latest ones unless they are far larger. So
 * there are at most about twenty, and an entry is rewritten about as often.
 *
 * <p>A file's name ends in {@code loaded-COUNT-RANDOM}, where COUNT is at least the number of its
 * entries. It is gzip. It holds {@code divvy-loaded 1}, the fields of each {@link Loaded} and then
 * the byte 255, all as {@link DataOutputStream} writes them.
 *
 * @param files the oldest first
 */
public record LoadRecord(List<Location> files) {
  private static final String HEAD = "divvy-loaded 1";
  private static final int END = 255;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final Pattern NAME = Pattern.compile(".*loaded-(\\d{1,18})-\\w+");
  private static final List<Loaded.Kind> KINDS = List.of(Loaded.Kind.values());

  /**
   * A record with more entries.
   *
   * @param kept the names of the files that stay
   * @param name what the name of the file after those has to end in
   * @param content writes that file
   */
  public record Grown(List<String> kept, String name, Consumer<Sink> content) {}

  /** Shows every entry, and of two that are about the same thing the later one last. */
  public void forEach(Consumer<Loaded> action) {
    files.forEach(file -> read(file).drain(action));
  }

  public Grown with(List<Loaded> entries) {
    long count = entries.size();
    int kept = files.size();
    for (; kept > 0 && countOf(files.get(kept - 1)) <= 2 * count; kept--) {
      count += countOf(files.get(kept - 1));
    }
    List<Location> merged = files.subList(kept, files.size());
    return new Grown(
        files.subList(0, kept).stream().map(Location::name).toList(),
        "loaded-" + count + "-" + HexFormat.of().toHexDigits(new SplittableRandom().nextInt()),
        sink -> {
          Cursor<Loaded> all = Cursor.empty();
          for (Location file : merged) {
            all = merge(all, read(file));
          }
          write(merge(all, Cursor.over(entries.stream().sorted(Loaded.ORDER).toList())), sink);
        });
  }

  private static long countOf(Location file) {
    Matcher name = NAME.matcher(file.name());
    if (!name.matches()) {
      throw damaged(file);
    }
    return Long.parseLong(name.group(1));
  }

  private static Cursor<Loaded> merge(Cursor<Loaded> older, Cursor<Loaded> newer) {
    return new Cursor<Loaded>() {
      private @Nullable Loaded old = older.next();
      private @Nullable Loaded fresh = newer.next();

      @Override
      public @Nullable Loaded next() {
        int order = old == null ? 1 : fresh == null ? -1 : Loaded.ORDER.compare(old, fresh);
        Loaded first = order < 0 ? old : fresh;
        old = order <= 0 ? older.next() : old;
        fresh = order >= 0 && fresh != null ? newer.next() : fresh;
        return first;
      }

      @Override
      public void close() {
        try (older) {
          newer.close();
        }
      }
    };
  }

  private static void write(Cursor<Loaded> entries, Sink sink) {
    try (entries;
        DataOutputStream out =
            new DataOutputStream(
                new BufferedOutputStream(
                    new GZIPOutputStream(sink.asStream(), BUFFER_BYTES), BUFFER_BYTES))) {
      out.writeUTF(HEAD);
      for (Loaded entry = entries.next(); entry != null; entry = entries.next()) {
        out.writeByte(KINDS.indexOf(entry.kind()));
        out.writeUTF(entry.name());
        out.writeLong(entry.size());
        out.writeLong(entry.modified());
        out.writeLong(entry.checksum());
        out.writeLong(entry.seen());
      }
      out.writeByte(END);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write the record of loaded files", e);
    }
  }

  private static Cursor<Loaded> read(Location file) {
    return new Cursor<Loaded>() {
      private @Nullable InputStream packed;
      private @Nullable DataInputStream in;

      @Override
      public @Nullable Loaded next() {
        try {
          if (in == null) {
            packed = file.io().open(file).stream(0);
            in =
                new DataInputStream(
                    new BufferedInputStream(
                        new GZIPInputStream(packed, BUFFER_BYTES), BUFFER_BYTES));
            if (!in.readUTF().equals(HEAD)) {
              throw damaged(file);
            }
          }
          int kind = in.readUnsignedByte();
          // Only at its end does gzip check its checksum.
          if (kind == END && in.read() < 0) {
            return null;
          } else if (kind >= KINDS.size()) {
            throw damaged(file);
          }
          return new Loaded(
              KINDS.get(kind),
              in.readUTF(),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong());
        } catch (NoSuchFileException e) {
          throw new ConflictException(
              file
                  + " is missing; run again if another run has just appended, and otherwise restore it from a copy");
        } catch (EOFException | ZipException | UTFDataFormatException e) {
          throw damaged(file);
        } catch (IOException e) {
          throw new UncheckedIOException("cannot read " + file, e);
        }
      }

      @Override
      public void close() {
        try {
          if (packed != null) {
            (in != null ? in : packed).close();
          }
        } catch (IOException e) {
          throw new UncheckedIOException("cannot read " + file, e);
        }
      }
    };
  }

  private static BadInputException damaged(Location file) {
    return new BadInputException(
        file
            + " is damaged, or from a later release, so nobody can tell what has been loaded; upgrade, or restore it from a copy");
  }
}
