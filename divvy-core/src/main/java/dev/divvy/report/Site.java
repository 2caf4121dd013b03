package dev.divvy.report;

/**
 * An operation in a user's program. Its text also says where, as in {@code filter at
 * Orders.java:42}.
 */
public interface Site {
  /** Such as {@code filter}. */
  String name();
}
