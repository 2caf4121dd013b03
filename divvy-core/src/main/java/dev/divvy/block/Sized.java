package dev.divvy.block;

/** Something that stands for some bytes of rows. */
public interface Sized {
  long bytes();
}
