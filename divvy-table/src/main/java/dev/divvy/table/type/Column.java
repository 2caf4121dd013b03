package dev.divvy.table.type;

import java.io.Serializable;

/** A name and a type. Any value may be null. */
public record Column(String name, Type type) implements Serializable {
  @Override
  public String toString() {
    return name + " " + type;
  }
}
