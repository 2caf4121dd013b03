package dev.divvy.report;

import java.io.Serializable;

/**
 * Something about the data or the job that its owner should know.
 *
 * @param kind a fixed name, such as {@code skew} or {@code short-rows}
 */
public record Finding(String kind, String message) implements Serializable {
  @Override
  public String toString() {
    return kind + ": " + message;
  }
}
