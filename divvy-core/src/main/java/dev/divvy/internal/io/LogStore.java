package dev.divvy.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The steps of an {@link AppendLog} that differ between a disk and an object store. */
interface LogStore {
  /** Keeps other runs from changing the log until it is closed, if that can be done. */
  Closeable guard() throws IOException;

  /** The names in the log's folder. */
  List<String> list() throws IOException;

  /** Does before the commit whatever is likely to fail. */
  void prepare(AppendEntry intent) throws IOException;

  /**
   * Takes back what {@link #guard} and {@link #prepare} have made for an append that has failed.
   */
  void unprepare() throws IOException;

  /** Writes a whole entry, and returns false if its name is taken. */
  boolean create(Location file, byte[] bytes) throws IOException;

  /** Writes a small file in one step, in the place of any other. */
  void replace(Location file, byte[] bytes) throws IOException;

  /**
   * Gives staged files their places. It may be repeated, and returns false if one of them is lost.
   */
  boolean publish(Map<String, String> idsByPath) throws IOException;

  /** Removes files, whether they have got their places or not. It may be repeated. */
  void drop(Map<String, String> idsByPath) throws IOException;
}
