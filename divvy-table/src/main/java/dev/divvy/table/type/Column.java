package dev.divvy.table.type;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A name and a type. Any value may be null. */
public record Column(String name, Type type) implements Serializable {
  @Override
  public String toString() {
    return name + " " + type;
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Column that && name.equals(that.name) && type.equals(that.type));
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
