/** Short programs that show the library. {@code examples/run} runs any that has a main method. */
@NullMarked
package dev.divvy.examples;

import org.jspecify.annotations.NullMarked;
